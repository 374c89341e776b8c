// The figures that html_data.c writes. Times are nanoseconds, and flags are 0 or 1.

/**
 * The parts of a time that were not spent running. They are given only if every trace has waits.
 * @typedef {[waiting: number, preempted: number, unclassified: number]} Off
 */

/**
 * A function. It has `min` to `bins` only if some call was seen from end to end.
 * @typedef {object} Row
 * @property {string} name as it is shown: a long C++ name is bare
 * @property {string} [whole] the name in full, if that is another
 * @property {string} [sharedWith] the other names of its code
 * @property {number} [mostlyTracing] 1 if its self time is
 * @property {string} kind
 * @property {string} place its module or domain
 * @property {number} calls
 * @property {number} total
 * @property {number} self
 * @property {number} marks
 * @property {Off} [off] of its total
 * @property {number} [min]
 * @property {number} [p50]
 * @property {number} [p90]
 * @property {number} [p99]
 * @property {number} [max]
 * @property {number[]} [bins] calls from min to max, in equal steps of log(1 + time)
 */

/**
 * @typedef {[id: number, parent: number, row: number, calls: number, total: number, self: number,
 *     marks: number, hasFolded: number, off?: Off, selfOff?: Off]} Path The root has the id 0.
 */

/**
 * @typedef {object} Data
 * @property {string[]} traces the first few
 * @property {number} traceCount
 * @property {number} profiles
 * @property {number} threads
 * @property {number} callCost an estimate, or 0
 * @property {number} followsPointers 1 if values were read through pointers
 * @property {number} duration
 * @property {[state: string, trace: string, text: string][]} notices
 * @property {number} noticesLeftOut
 * @property {string[]} cautions
 * @property {string[]} cuts the options that cut the traces down, after an empty one
 * @property {string[]} marks the word for each bit
 * @property {Row[]} rows
 * @property {number} functionsLeftOut
 * @property {number} namesShortened
 * @property {Path[]} paths
 * @property {Path[]} invertedPaths from callee to caller; see flame_invert
 * @property {number} invertedPathsTrimmed
 * @property {[caller: number, callee: number, calls: number, total: number, marks: number][]} edges
 *     the heaviest first; the caller is -1 at the top of a stack
 * @property {[row: number, callers: number, callees: number][]} edgesLeftOut
 * @property {number} cutAtLevel
 * @property {number} pathsTrimmed
 * @property {number} pathsForgotten
 * @property {Requests} requests
 * @property {Comparison[]} comparisons
 * @property {SlowCall[]} slowCalls each function's are in order, the slowest first
 * @property {number} slowCallsLeftOut
 * @property {number} timedLeftOut
 */

/** @type {Data} */
const data = JSON.parse(document.getElementById('data')?.textContent ?? '');
