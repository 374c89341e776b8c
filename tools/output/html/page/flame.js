// The flame graph: the paths as bars, the heaviest on the left.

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

/** @param {Path} path @param {Map<number, Path[]>} callees @returns {Bar} */
function flameBar(path, callees) {
    const [id, , index, calls, total, self, marks, hasFolded] = path;
    const children = (callees.get(id) ?? []).map((callee) => flameBar(callee, callees));
    const shown = children.reduce((sum, child) => sum + child.length, 0);
    // The root's total is only that of its folded paths.
    const length = id ? Math.max(total, shown) : total + shown;
    const row = id ? data.rows[index] : undefined;
    const describe = () =>
        joined(' · ', `${timeText(length)} (${shareText(length, flame.root.length)})`,
               id && `self ${timeText(self)}`, id && plural(calls, 'call'));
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

function flameRoot() {
    /** @type {Map<number, Path[]>} */
    const callees = new Map(data.paths.map(([id]) => [id, []]));

    for (const path of data.paths.slice(1))
        callees.get(path[1])?.push(path);

    const root = flameBar(data.paths[0], callees);

    layOut(root, 0);
    return root;
}

const flame = new Chart(byId('flame'), flameRoot(), false);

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
