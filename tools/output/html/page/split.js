// The split of a time into running, waiting and preempted, for traces that have waits.

const hasSplit = data.paths[0][8] !== undefined;

/** @typedef {'running' | 'waiting' | 'preempted' | 'unclassified'} SplitPart */

/** @param {number} time @param {Off} off @returns {Record<SplitPart, number>} */
function splitOf(time, [waiting, preempted, unclassified]) {
    const running = Math.max(0, time - waiting - preempted - unclassified);

    return {running, waiting, preempted, unclassified};
}

/** @param {number} time @param {Off | undefined} off */
function hasUnclassified(time, off) {
    return off !== undefined && off[2] > 0 && off[2] >= time / 100;
}

/** @param {boolean} withUnclassified @returns {SplitPart[]} */
function splitParts(withUnclassified) {
    /** @type {SplitPart[]} */
    const all = ['running', 'waiting', 'preempted', 'unclassified'];

    return hasSplit ? all.slice(0, withUnclassified ? 4 : 3) : [];
}

/** @param {number} time @param {Off | undefined} off */
function splitText(time, off) {
    if (!off)
        return '';
    return splitParts(hasUnclassified(time, off))
        .map((part) => `${timeText(splitOf(time, off)[part])} ${part}`)
        .join(', ');
}
