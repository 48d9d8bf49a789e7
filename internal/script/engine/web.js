// @ts-check
// The pure functions of browsers and Node that models take for granted. Text is UTF-8 only.
(() => {
  /** @type {(binary: string) => Uint8Array} */
  const toBytes = (binary) => Uint8Array.from(binary, (char) => {
    if (char > "\xff") throw new RangeError("btoa takes Latin-1: use new TextEncoder().encode(text).toBase64()");
    return char.charCodeAt(0);
  });

  /** @type {(bytes: Uint8Array) => string} */
  const toBinary = (bytes) => {
    let binary = "";
    for (let at = 0; at < bytes.length; at += 8192) binary += String.fromCharCode(...bytes.subarray(at, at + 8192));
    return binary;
  };

  /** @type {(value: any) => any} */
  const structuredClone = (value) => {
    if (value === null || typeof value !== "object") return value;
    if (Array.isArray(value)) return value.map((item) => structuredClone(item));
    if (value instanceof Map || value instanceof Set) return new value.constructor(structuredClone([...value]));
    if (value instanceof Date || value instanceof RegExp || ArrayBuffer.isView(value)) return new value.constructor(value);
    return Object.fromEntries(structuredClone(Object.entries(value)));
  };

  Object.assign(globalThis, {
    structuredClone,
    /** @type {(binary: string) => string} */
    btoa: (binary) => toBytes(String(binary)).toBase64(),
    /** @type {(base64: string) => string} */
    atob: (base64) => toBinary(Uint8Array.fromBase64(String(base64))),
    TextEncoder: class {
      /** @type {(text?: string) => Uint8Array} */
      encode(text = "") { return toBytes(unescape(encodeURIComponent(String(text).toWellFormed()))); }
    },
    TextDecoder: class {
      /** @type {(bytes: Uint8Array | ArrayBuffer) => string} */
      decode(bytes) { return decodeURIComponent(escape(toBinary(new Uint8Array(bytes)))); }
    },
  });
})();
