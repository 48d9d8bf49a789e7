package upstream

import (
	"cmp"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"unsafe"

	"golang.org/x/sys/windows"
)

// tree is a server's process and all that it starts, in a job object. Windows
// ends the job when its handle closes, which it does however scrimp ends.
type tree struct{ job windows.Handle }

func startTree(cmd *exec.Cmd) (*tree, error) {
	cmd.SysProcAttr = &syscall.SysProcAttr{HideWindow: true}
	if slices.Contains([]string{".cmd", ".bat"}, strings.ToLower(filepath.Ext(cmd.Path))) {
		if strings.ContainsAny(strings.Join(cmd.Args, ""), "\r\n") {
			return nil, errors.New("a batch file cannot be given an argument that holds a line end")
		}
		shell := cmp.Or(os.Getenv("ComSpec"), `C:\Windows\System32\cmd.exe`)
		cmd.SysProcAttr.CmdLine = syscall.EscapeArg(shell) + " " + batchLine(cmd.Path, cmd.Args[1:])
		cmd.Path = shell
	}
	job, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return nil, err
	}
	t := &tree{job}
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	limits.BasicLimitInformation.LimitFlags = windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
	_, err = windows.SetInformationJobObject(job, windows.JobObjectExtendedLimitInformation, uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits)))
	if err == nil {
		err = cmd.Start()
	}
	if err == nil {
		var assignErr error
		err = cmd.Process.WithHandle(func(process uintptr) { assignErr = windows.AssignProcessToJobObject(job, windows.Handle(process)) })
		if err = errors.Join(err, assignErr); err != nil {
			_ = cmd.Process.Kill()
			_ = cmd.Wait()
		}
	}
	if err != nil {
		t.end()
		return nil, err
	}
	return t, nil
}

func (t *tree) end() { _ = windows.CloseHandle(t.job) }
