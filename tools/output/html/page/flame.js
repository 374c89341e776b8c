// The flame graph: the paths as bars, the heaviest on the left.

/** @typedef {(time: number, off: Off) => number} Weight What a bar's width stands for. */

/** @type {Record<string, Weight>} */
const WEIGHTS = {
    'elapsed': (time) => time,
    'running': (time, off) => splitOf(time, off).running,
    'off-CPU': (_, [waiting, preempted, unclassified]) => waiting + preempted + unclassified,
    'waiting': (_, [waiting, , unclassified]) => waiting + unclassified,
    'preempted': (_, [, preempted]) => preempted,
};

/** @param {number} length @returns {Bar} */
function unclassifiedBar(length) {
    const describe = () => `${timeText(length)} in which the thread may have waited or run`;

    return {...foldedBar(length), label: '[unclassified]', describe};
}

/** @param {number} length @returns {Bar} */
function foldedBar(length) {
    const describe = () =>
        `${timeText(length)} on paths that are too light or too deep for this page`;

    return {
        row: undefined,
        label: '[folded away]',
        start: 0,
        length,
        marks: 0,
        merged: true,
        describe,
        children: []
    };
}

/** @param {Path} path @param {Map<number, Path[]>} callees @param {Weight} weigh @returns {Bar} */
function flameBar(path, callees, weigh) {
    const [id, , index, calls, elapsed, selfElapsed, marks, hasFolded, off, selfOff] = path;
    const isElapsed = weigh === WEIGHTS.elapsed;
    const total = weigh(elapsed, off ?? [0, 0, 0]), self = weigh(selfElapsed, selfOff ?? [0, 0, 0]);
    const children = (callees.get(id) ?? [])
                         .map((callee) => flameBar(callee, callees, weigh))
                         .filter((child) => isElapsed || child.length);
    const unclassified = weigh(0, [0, 0, selfOff?.[2] ?? 0]);
    const shown = children.reduce((sum, child) => sum + child.length, 0);
    // The root's total is only that of its folded paths.
    const length = id ? Math.max(total, shown) : total + shown;
    const row = id ? data.rows[index] : undefined;
    const describe = () => joined(
        ' · ', `${timeText(length)} (${shareText(length, flame.root.length)})`,
        id && `self ${timeText(self)}`, id && plural(calls, 'call'), id && splitText(elapsed, off));
    /** @type {Bar} */
    const bar = {
        row,
        label: row?.name ?? 'all',
        start: 0,
        length,
        marks,
        merged: false,
        describe,
        children
    };

    children.sort((a, b) => b.length - a.length);
    if (unclassified)
        children.push(unclassifiedBar(unclassified));
    if (hasFolded && length > shown + self)
        children.push(foldedBar(length - shown - self));
    return bar;
}

/** @param {Bar} bar @param {number} start */
function layOut(bar, start) {
    bar.start = start;
    for (const child of bar.children) {
        child.parent = bar;
        layOut(child, start);
        start += child.length;
    }
}

/** @param {Weight} weigh */
function flameRoot(weigh) {
    /** @type {Map<number, Path[]>} */
    const callees = new Map(data.paths.map(([id]) => [id, []]));

    for (const path of data.paths.slice(1))
        callees.get(path[1])?.push(path);

    const root = flameBar(data.paths[0], callees, weigh);

    layOut(root, 0);
    return root;
}

let flame = new Chart(byId('flame'), flameRoot(WEIGHTS.elapsed), false);

/** A match inside another counts once. @param {Bar} bar @returns {number} */
function matchedTime(bar) {
    return flame.isMatch(bar) ? bar.length
                              : bar.children.reduce((sum, child) => sum + matchedTime(child), 0);
}

/** @param {string} query */
function searchFlame(query) {
    flame.search(query);

    const time = matchedTime(flame.root);

    byId('matched').textContent =
        query && `matches: ${timeText(time)} (${shareText(time, flame.root.length)})`;
}

/** @param {string} name */
function weighFlame(name) {
    const query = flame.query;

    for (const button of byId('weights').children)
        button.setAttribute('aria-pressed', `${button.textContent === name}`);
    flame = new Chart(byId('flame'), flameRoot(WEIGHTS[name]), false);
    searchFlame(query);
}

function startFlame() {
    byId('weights').hidden = !hasSplit;
    if (!hasSplit)
        return;
    byId('weights').append(
        ...Object.keys(WEIGHTS).map((name) => makeButton('', () => weighFlame(name), name)));
    weighFlame('elapsed');
}
