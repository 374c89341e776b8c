// The types of what html_calls.c, html_excess.c and html_requests.c write. Times are nanoseconds,
// and flags are 0 or 1.

/**
 * A row's index; the name of a function that has no row; or, below 0, an index from the end of
 * strips.js's GAPS.
 * @typedef {number | string} Callee
 */

/**
 * A bar. Its start counts from that of the slow call or request. Its flags are in strips.js.
 * @typedef {[level: number, callee: Callee, start: number, length: number, total: number,
 *     calls: number, marks: number, flags: number, off?: Off, detail?: string]} Span
 */

/**
 * @typedef {object} Timeline
 * @property {number} grain shorter neighbours are merged
 * @property {number} cutAtLevel
 * @property {Span[]} bars in the order that they end
 */

/**
 * The self time at the end of one call path.
 * @typedef {object} Wait
 * @property {string} path
 * @property {number} self
 * @property {number} calls
 * @property {number} marks
 * @property {string} spent such as "waiting"; empty if its trace has no waits
 * @property {string[]} reasons the indented lines of `sledtrace slowest`
 * @property {number} hasSampled a name in those is marked with a star
 */

/**
 * A thread that was waited for.
 * @typedef {object} HolderFields
 * @property {string} thread
 * @property {string} cause
 * @property {string} address the lock's
 * @property {string} lock its name, or its address again
 * @property {number} isUnsure
 * @property {[start: number, length: number][]} periods in which it was waited for
 * @property {number} periodsLeftOut
 * @property {number} hasFibers and so no bars
 * @typedef {HolderFields & Timeline} Holder
 * @typedef {{holders: Holder[], holdersLeftOut: number}} Holders
 */

/**
 * @typedef {'' | 'at least ' | 'at most ' | 'about '} Bound
 * @typedef {[callee: Callee, calls: number, self: number, marks: number, mostlyTracing: number,
 *     off?: Off]} Part
 */

/**
 * @typedef {object} CallFields
 * @property {number} row
 * @property {number} start
 * @property {number} length from start to end
 * @property {number} total that, less the time that its stack was parked or stalled
 * @property {number} duration that, with its earlier pieces
 * @property {Bound | 'unknown'} bound what its duration is
 * @property {number} marks
 * @property {string} argument
 * @property {number} stalled by the recorder
 * @property {number} idle in calls that idle= named
 * @property {Off} [off] of its total
 * @property {string} detail a library call's descriptor, path, lock or error
 * @property {string} values its parameters and result, as they follow its name
 * @property {number} peers the whole outermost calls of its function
 * @property {number} [typical] their median, if it is not the only one
 * @property {Bound} typicalBound
 * @property {number} isTrigger a call of its function set a snapshot off
 * @property {string} trace
 * @property {number} pid
 * @property {string} thread
 * @property {number} depth how many callers it has
 * @property {Callee[]} callers the nearest few, from the outside in
 * @property {Part[]} parts the heaviest first
 * @property {number} otherFunctions if any, the last part is their sum
 * @property {Wait[]} waits the longest first
 * @typedef {CallFields & Timeline & Holders} SlowCall
 */

/**
 * @typedef {object} ComparedPath
 * @property {string} path
 * @property {number} excess
 * @property {number} self
 * @property {number} typicalSelf
 * @property {number} calls
 * @property {number} typicalCalls
 * @property {number} marks
 */

/**
 * A slow call beside a typical one. Its first four fields say which call.
 * @typedef {object} Comparison
 * @property {number} row
 * @property {number} start
 * @property {number} duration
 * @property {number} typical
 * @property {number} isUsual a typical call takes nearly as long
 * @property {number} preemption how much of its delay that was, from 0 to 3
 * @property {ComparedPath[]} paths in the order of `sledtrace slowest`
 * @property {number} pathsLeftOut
 * @property {number} hasSampled a name in those is marked with a star
 */

/**
 * @typedef {object} RequestKind
 * @property {Callee} callee
 * @property {string} source
 * @property {string} domain
 * @property {number} whole the figures below are of these
 * @property {number} partial
 * @property {number} total
 * @property {number} queued
 * @property {number} [median]
 * @property {number} [p99]
 * @property {number} [max]
 */

/**
 * @typedef {object} Piece
 * @property {Callee} callee
 * @property {string} thread
 * @property {number} start from the request's
 * @property {number} length
 * @property {number} queued just before it
 * @property {number} queuedStalled the part of that for which the recorder held a thread up
 * @property {number} marks
 * @property {string} text its name, values, split and marks
 * @property {Wait[]} waits its heaviest path, and the one that waited longest
 */

/**
 * @typedef {object} RequestFields
 * @property {Callee} callee
 * @property {string} key
 * @property {string} summary
 * @property {Bound} bound
 * @property {number} isTrigger a span of its name set a snapshot off
 * @property {number} hasGaps what looks queued may only be unrecorded
 * @property {string} trace
 * @property {number} pid
 * @property {number} start
 * @property {number} length
 * @property {number} queuedAfter its last piece
 * @property {number} stalledAfter
 * @property {Piece[]} pieces by their starts
 * @property {number} piecesLeftOut
 * @typedef {RequestFields & Holders} SlowRequest
 */

/**
 * @typedef {object} Requests
 * @property {number} count
 * @property {RequestKind[]} kinds the first few
 * @property {number} kindCount
 * @property {string[]} notes
 * @property {SlowRequest[]} slowest
 */
