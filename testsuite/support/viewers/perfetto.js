// perfetto.js FOLDER TRACE SQL…: loads the trace into Perfetto's trace processor, which is the
// WebAssembly in that folder of its user interface, and prints each query's one column of text.
// It fails if Perfetto counted any error or loss.
const {readFileSync} = require('fs');
const {join} = require('path');

const [folder, trace, ...queries] = process.argv.slice(2);
// From trace_processor.proto.
const METHOD = {
    append: 1,
    finalize: 2,
    query: 3
};
const FIELD = {
    message: 1,
    method: 2,
    data: 101,
    query: 103,
    sql: 1,
    result: 203,
    error: 2,
    batch: 3,
    strings: 5
};
const COMPLAINTS = "select name from stats where severity != 'info' and value > 0";

/** @type {(number: number) => number[]} */
const varint = (number) =>
    (number < 128 ? [number] : [(number & 127) | 128, ...varint(number >>> 7)]);
/** @type {(field: number, bytes: Buffer) => Buffer} */
const sized = (field, bytes) =>
    Buffer.concat([Buffer.from([...varint(field * 8 + 2), ...varint(bytes.length)]), bytes]);

/** @type {(bytes: Buffer, wanted: number) => Buffer[]} */
function sizedFields(bytes, wanted) {
    const found = [];
    let at = 0;
    /** @type {() => number} */
    const next = () => (bytes[at] < 128 ? bytes[at++] : bytes[at++] - 128 + 128 * next());

    while (at < bytes.length) {
        const tag = next();
        const number = next();

        if (tag % 8 === 2 && tag >> 3 === wanted)
            found.push(bytes.subarray(at, at + number));
        if (tag % 8 === 2)
            at += number;
    }
    return found;
}

/** @typedef {(method: number, payload?: Buffer) => Buffer[]} Engine */

// The bundle expects to be a browser's worker, so it is given the little that it uses of one.
/** @type {() => Promise<Engine>} */
async function startEngine() {
    /** @type {Uint8Array[]} */
    const replies = [];
    const port = {
        postMessage: (/** @type {Uint8Array} */ reply) => replies.push(reply),
        onmessage: console.error
    };
    const worker = {location: {href: ''}, onmessage: console.error};
    class Request {
        response = readFileSync(join(folder, 'trace_processor.wasm'));
        open() {
        }
        send() {
        }
    }

    new Function('self', 'importScripts', 'XMLHttpRequest', 'console',
                 readFileSync(join(folder, 'engine_bundle.js'), 'utf8'))(worker, () => {}, Request,
                                                                         {...console, warn() {}});
    await new Promise((resolve) => setTimeout(resolve));
    worker.onmessage({data: port});
    return (method, payload = Buffer.alloc(0)) => {
        port.onmessage({
            data: sized(FIELD.message,
                        Buffer.concat([Buffer.from([FIELD.method * 8, method]), payload]))
        });
        return sizedFields(Buffer.concat(replies.splice(0)), FIELD.message);
    };
}

/** @type {(engine: Engine, sql: string) => string} */
function ask(engine, sql) {
    const replies = engine(METHOD.query, sized(FIELD.query, sized(FIELD.sql, Buffer.from(sql))));
    const results = replies.flatMap((reply) => sizedFields(reply, FIELD.result));
    const error = results.flatMap((result) => sizedFields(result, FIELD.error)).join();

    if (error || !results.length)
        throw new Error(error || 'no answer');
    return results.flatMap((result) => sizedFields(result, FIELD.batch))
        .flatMap((batch) => sizedFields(batch, FIELD.strings))
        .join('')
        .replaceAll('\0', '\n');
}

startEngine().then((engine) => {
    engine(METHOD.append, sized(FIELD.data, readFileSync(trace)));
    engine(METHOD.finalize);
    if (ask(engine, COMPLAINTS))
        throw new Error(`Perfetto complains of ${ask(engine, COMPLAINTS)}`);
    for (const sql of queries)
        process.stdout.write(ask(engine, sql));
});
