// The flame graph: the paths as bars, the heaviest on the left. The address has its `direction`,
// its `weight`, and its zoom as `flame`.

/** @typedef {(time: number, off: Off) => number} Weight What a bar's width stands for. */

/** @type {Record<string, Weight>} */
const WEIGHTS = {
    'elapsed': (time) => time,
    'running': (time, off) => splitOf(time, off).running,
    'off-CPU': (_, [waiting, preempted, unclassified]) => waiting + preempted + unclassified,
    'waiting': (_, [waiting, , unclassified]) => waiting + unclassified,
    'preempted': (_, [, preempted]) => preempted,
};

/** @type {Record<string, string>} What each says of itself. */
const DIRECTIONS = {
    'top-down': 'all calls by path, with callees below their callers',
    'bottom-up': 'each function\'s self time, with the callers that led to it below',
};

/** @typedef {{weigh: Weight, isInverted: boolean, below: Map<number, Path[]>}} FlameSource */

/** @type {Chart} */
let flame;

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

/**
 * Bottom-up, every figure is of the path's first function, which is `origin`.
 * @param {Path} path @param {number} length @param {number} self @param {Row | undefined} origin
 */
function describePath([id, parent, , calls, elapsed, , , , off], length, self, origin) {
    const time = `${timeText(length)} (${shareText(length, flame.root.length)})`;

    if (!id)
        return time;
    if (!origin)
        return joined(' · ', time, `self ${timeText(self)}`, plural(calls, 'call'),
                      splitText(elapsed, off));
    return joined(' · ', parent ? `${time} of self time in ${origin.name}` : `self ${time}`,
                  plural(calls, 'call') + (parent ? ' of that' : ''), splitText(elapsed, off),
                  Boolean(origin.mostlyTracing) && 'mostly tracing');
}

/** @param {Path} path @param {FlameSource} source @param {Row} [origin] @returns {Bar} */
function flameBar(path, source, origin) {
    const [id, , index, , elapsed, selfElapsed, marks, hasFolded, off, selfOff] = path;
    const {weigh, isInverted, below} = source;
    const row = id ? data.rows[index] : undefined;
    const first = isInverted ? origin ?? row : undefined;
    const keepsEmpty = weigh === WEIGHTS.elapsed && !isInverted;
    const total = weigh(elapsed, off ?? [0, 0, 0]), self = weigh(selfElapsed, selfOff ?? [0, 0, 0]);
    const children = (below.get(id) ?? [])
                         .map((next) => flameBar(next, source, first))
                         .filter((child) => keepsEmpty || child.length);
    const unclassified = isInverted ? 0 : weigh(0, [0, 0, selfOff?.[2] ?? 0]);
    const shown = children.reduce((sum, child) => sum + child.length, 0);
    // The root's total is only that of its folded paths.
    const length = id ? Math.max(total, shown) : total + shown;
    const describe = () => describePath(path, length, self, first);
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

/** @param {Weight} weigh @param {boolean} isInverted */
function flameRoot(weigh, isInverted) {
    const paths = isInverted ? data.invertedPaths : data.paths;
    /** @type {Map<number, Path[]>} */
    const below = new Map(paths.map(([id]) => [id, []]));

    for (const path of paths.slice(1))
        below.get(path[1])?.push(path);
    return flameBar(paths[0], {weigh, isInverted, below});
}

/** A match inside another counts once. @param {Bar} bar @returns {number} */
function matchedTime(bar) {
    return isMatch(bar) ? bar.length
                        : bar.children.reduce((sum, child) => sum + matchedTime(child), 0);
}

function showMatched() {
    const time = matchedTime(flame.root);
    const isFolded = data.pathsTrimmed || data.cutAtLevel || data.invertedPathsTrimmed;

    byId('matched').textContent = !searchQuery() ? ''
                                  : !listedRows.some(matchesSearch)
                                      ? 'no match'
                                      : `${isFolded ? 'drawn ' : ''}matches: ${timeText(time)} (${
                                            shareText(time, flame.root.length)})`;
}

/**
 * Makes a row of buttons for a part of the address, whose default is the first.
 * @param {string} id @param {string} part @param {string[]} names @param {Parts} resets
 * @returns {() => string} which is chosen
 */
function startSwitch(id, part, names, resets) {
    const chosen = () => names.find((name) => name === address.get(part)) ?? names[0];
    const choose = (/** @type {string} */ name) =>
        name !== chosen() && address.set({...resets, [part]: name === names[0] ? '' : name});
    const buttons = names.map((name) => makeButton('', () => choose(name), name));

    byId(id).append(...buttons);
    byId(id).hidden = names.length < 2;
    address.watch([part], () => buttons.forEach((button, i) => button.setAttribute(
                                                    'aria-pressed', `${names[i] === chosen()}`)));
    return chosen;
}

function startFlame() {
    const direction = startSwitch('directions', 'direction', Object.keys(DIRECTIONS), {flame: ''});
    const weight =
        startSwitch('weights', 'weight', hasSplit ? Object.keys(WEIGHTS) : ['elapsed'], {});

    address.watch(['direction', 'weight'], () => {
        const root = flameRoot(WEIGHTS[weight()], direction() === 'bottom-up');

        byId('flame-meaning').textContent = DIRECTIONS[direction()];
        flame = new Chart(byId('flame'), 'flame', root);
    });
    address.watch(['direction', 'weight', 'search'], showMatched);
    address.watch(['direction', 'weight', 'search', 'flame'], () => flame.show());
    addEventListener('resize', () => flame.refit());
}
