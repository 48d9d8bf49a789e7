package engine

import (
	"reflect"
	"unsafe"

	"modernc.org/libc"
	lib "modernc.org/libquickjs"
	"modernc.org/quickjs"
)

// trackers are called on a promise: the first when it is rejected with no
// handler, the second if it gets one later. A worker has one VM.
var trackers [2]lib.TJSValue

// trackRejections sets QuickJS's rejection tracker. Without one, a write that
// fails under forEach(async …) would go unseen. Package quickjs does not offer
// it, so this reads two of that package's private fields.
func trackRejections(vm *quickjs.VM, unhandled, handled quickjs.Value) {
	for i, f := range []*quickjs.Value{&unhandled, &handled} {
		trackers[i] = *(*lib.TJSValue)(reflect.ValueOf(f).Elem().FieldByName("v").Addr().UnsafePointer())
	}
	runtime := reflect.ValueOf(vm).Elem().FieldByName("runtime").Elem().FieldByName("cRuntime").Uint()
	callback := onRejection // translated C takes a function value as its pointer
	lib.XJS_SetHostPromiseRejectionTracker(nil, uintptr(runtime), *(*uintptr)(unsafe.Pointer(&callback)), 0)
}

func onRejection(tls *libc.TLS, context uintptr, promise, _ lib.TJSValue, handled int32, _ uintptr) {
	lib.XJS_Call(tls, context, trackers[handled], promise, 0, 0) // it returns undefined, which needs no freeing
}
