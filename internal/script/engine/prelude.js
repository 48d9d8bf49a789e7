// @ts-check
// All that a script can reach beyond the language. The host_ functions are in loop.go.
(() => {
  /** @type {Record<string, Function>} */
  const host = {};
  for (const name of ["request", "names", "timer", "log", "finish", "fail", "hasBigInt"]) {
    host[name] = globalThis["host_" + name];
    delete globalThis["host_" + name];
  }

  // Integers from 2^53 up are BigInts, and keep their digits through JSON in both directions.
  const { parse, stringify, rawJSON } = JSON;
  BigInt.prototype.toJSON = function () { return rawJSON(String(this)); };
  /** @type {(text: string, reviver?: Function) => any} */
  const parseExact = JSON.parse = (text, reviver) => {
    if (!host.hasBigInt(String(text))) return parse(text, reviver);
    return parse(text, function (key, value, context) {
      if (typeof value === "number" && !Number.isSafeInteger(value) && /^-?\d+$/.test(context.source)) value = BigInt(context.source);
      return reviver ? reviver.call(this, key, value, context) : value;
    });
  };

  /** JSON would turn each of these into {}. @type {(key: string, value: unknown) => unknown} */
  const plain = (key, value) => {
    if (typeof value !== "object") return value;
    if (value instanceof Promise) throw new TypeError("a Promise has no value yet: await it");
    if (value instanceof Map) return Object.fromEntries(value);
    if (value instanceof Set || value instanceof Iterator) return [...value];
    return value instanceof Error ? String(value) : value;
  };

  /** @type {(value: unknown) => string} */
  const show = (value) => typeof value === "object" && !(value instanceof Error) ? stringify(value, plain) : String(value);

  /** @type {(...values: unknown[]) => void} */
  const log = (...values) => {
    const texts = values.map((value) => { try { return show(value); } catch { return String(value); } });
    if (texts.length > 1 && typeof values[0] === "string") {
      texts[0] = texts[0].replace(/%[sdifoOj]/g, (mark) => texts.splice(1, 1)[0] ?? mark);
    }
    host.log(texts.join(" "));
  };

  /** What to do when each request is answered or timer is due. @type {Map<number, Function>} */
  const waiting = new Map();
  let last = 0;

  /** @type {(kind: string, name: string, args?: unknown) => Promise<any>} */
  const request = (kind, name, args) => {
    if (typeof name !== "string") throw new TypeError(`want ${kind === "stored" ? "a cursor" : 'an id like "server/tool"'}, not ${typeof name}`);
    const json = stringify(args ?? {}, plain) ?? "null";
    const error = new Error(); // made here, so that its stack shows the line that called
    host.request(kind, ++last, name, json, error.stack ?? "");
    return new Promise((resolve, reject) => waiting.set(last, (value, problem) => {
      error.message = problem;
      try { problem ? reject(error) : resolve(parseExact(value)); } catch (thrown) { reject(thrown); }
    }));
  };

  /** @type {(id: string, args?: object, options?: {raw?: boolean}) => Promise<any>} */
  const call = (id, args, options) => request(options?.raw ? "raw" : "call", id, args);

  /**
   * An object that has every name, so that the parent can say what is wrong with one.
   * @type {(server: string, member: (name: string) => unknown) => object}
   */
  const namespace = (server, member) => new Proxy({}, {
    get: (target, name) => typeof name === "symbol" || name === "then" || name === "toJSON" || name in target ? target[name] : member(name),
    has: (_, name) => parse(host.names(server)).includes(name),
    ownKeys: () => parse(host.names(server)),
    getOwnPropertyDescriptor: () => ({ enumerable: true, configurable: true }),
  });

  Object.assign(globalThis, {
    call,
    tools: namespace("", (server) => namespace(server, (tool) => (args, options) => call(server + "/" + tool, args, options))),
    /** @type {(cursor: string) => Promise<any>} */
    stored: (cursor) => request("stored", cursor),
    console: { log, info: log, warn: log, error: log, debug: log, table: log, dir: log },
    /** @type {(then: Function, delay?: number, ...args: unknown[]) => number} */
    setTimeout(then, delay, ...args) {
      waiting.set(++last, () => then(...args));
      host.timer(last, Math.min(Math.max(Number(delay) || 0, 0), 2 ** 31 - 1) | 0);
      return last;
    },
    /** @type {(number: number) => void} */
    clearTimeout(number) { if (waiting.delete(number)) host.timer(number, -1); },
  });

  return {
    /** Reports how the script ends. @type {(promise: Promise<any>, topLevel: boolean) => Promise<void>} */
    async watch(promise, topLevel) {
      try {
        let value = await promise;
        if (topLevel) { // its last statement counts only as a promise, or an async function that nothing called
          value = value.value?.[Symbol.toStringTag] === "AsyncFunction" ? value.value() : value.value;
          value = value instanceof Promise ? await value : undefined;
        }
        value === undefined ? host.finish() : host.finish(show(value));
      } catch (thrown) {
        host.fail(show(thrown), thrown instanceof Error ? String(thrown.stack) : "");
      }
    },
    /** @type {(number: number, value?: string, problem?: string) => void} */
    settle(number, value, problem) {
      const then = waiting.get(number);
      waiting.delete(number);
      then?.(value, problem);
    },
  };
})();
