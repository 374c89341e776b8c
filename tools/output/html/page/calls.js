// The slowest calls: a list of functions, and one call's timeline.

const MOST_PARTS = 5;

/** @type {Map<Row, SlowCall[]>} */
const slowCalls = new Map();

for (const call of data.slowCalls)
    slowCalls.set(data.rows[call.row], [...slowCalls.get(data.rows[call.row]) ?? [], call]);

/** @type {Chart | undefined} */
let timeline;

/** @type {Map<Row, HTMLElement>} */
const outlierButtons = new Map();

/** The median, if there are other calls to take it from. @param {SlowCall} call */
function typicalTime(call) {
    const row = data.rows[call.row];

    return row.calls > 1 ? row.p50 : undefined;
}

/** @param {SlowCall} call */
function excess(call) {
    if (call.bound === 'unknown')
        return Number.MAX_SAFE_INTEGER;
    return Math.max(0, call.duration - (typicalTime(call) ?? call.duration));
}

/** @param {SlowCall} call */
function ratioText(call) {
    const typical = typicalTime(call);
    const ratio = call.duration / (typical ?? 0);

    if (!typical || call.bound === 'unknown')
        return '';
    return `${ratio < 10 ? ratio.toFixed(1) : countText(Math.round(ratio))}×`;
}

/** @param {SlowCall} call */
function durationText(call) {
    const signs = {'': '', 'at least ': '≥ ', 'at most ': '≤ ', 'about ': '≈ '};

    return call.bound === 'unknown' ? 'unknown' : signs[call.bound] + timeText(call.duration);
}

/** @typedef {{name: string, calls: number, time: number, off: Off}} Part */

/** @param {string} name @returns {Part} */
function emptyPart(name) {
    return {name, calls: 0, time: 0, off: [0, 0, 0]};
}

/**
 * Makes the bars, and adds up the time that each has apart from its children.
 * @param {SlowCall} call
 */
function readTimeline(call) {
    /** @type {Span[]} */
    const spans = [
        ...call.bars,
        [0, call.row, 0, call.length, call.total, 1, call.marks, 0, call.off, call.detail]
    ];
    /** @type {{level: number, total: number, off?: Off, bar: Bar}[]} */
    const orphans = [];
    /** @type {Map<string, Part>} */
    const parts = new Map();

    for (const [level, index, start, length, total, calls, marks, hasFolded, off, detail] of
             spans) {
        const row = index < 0 ? undefined : data.rows[index];
        const name = row?.name ?? '[short calls]';
        const label = calls > 1 ? `${name} × ${countText(calls)}` : name;
        const describe = () =>
            joined(' · ', timeText(total), `from ${timeText(start)}`, splitText(total, off),
                   detail ?? '', hasFolded && 'callees are not drawn');
        /** @type {Bar} */
        const bar = {row, label, start, length, marks, merged: calls > 1, describe, children: []};
        const key = `${index} ${hasFolded} ${detail}`;
        const part = parts.get(key) ?? emptyPart(joined(' ', briefName(name),
                                                        hasFolded && 'and callees', detail ?? ''));

        part.calls += calls;
        part.time += total;
        addOff(part.off, off, 1);
        parts.set(key, part);
        for (let child; (child = orphans.at(-1)) && child.level > level; orphans.pop()) {
            child.bar.parent = bar;
            bar.children.unshift(child.bar);
            part.time -= child.total;
            addOff(part.off, child.off, -1);
        }
        orphans.push({level, total, off, bar});
    }
    return {root: orphans[0].bar, parts: [...parts.values()].sort((a, b) => b.time - a.time)};
}

/** @param {Part[]} parts @param {string} name */
function sumOfParts(parts, name) {
    const sum = emptyPart(name);

    for (const part of parts) {
        sum.calls += part.calls;
        sum.time += part.time;
        addOff(sum.off, part.off, 1);
    }
    return sum;
}

/** @param {Part} part @param {number} total @param {SplitPart[]} split */
function partRow({name, calls, time, off}, total, split) {
    const label = make('td', 'name', name);
    const figures = [
        countText(calls), timeText(time), shareText(time, total),
        ...split.map((part) => timeText(splitOf(time, off)[part]))
    ];

    label.title = name;
    return make('tr', '', label, ...figures.map((text) => make('td', '', text)));
}

/** @param {Part[]} parts @param {SlowCall} call */
function showParts(parts, call) {
    const split = splitParts(hasUnclassified(call.total, call.off));
    const headings = ['Where the time went', 'calls', 'time', 'share', ...split];
    const shown = parts.slice(0, MOST_PARTS), rest = parts.slice(MOST_PARTS);

    if (rest.length)
        shown.push(sumOfParts(rest, `${rest.length} more`));
    byId('part-columns').replaceChildren(...headings.map((text) => make('th', '', text)));
    byId('part-rows').replaceChildren(...shown.map((part) => partRow(part, call.total, split)));
}

/** @param {SlowCall} call */
function describeCall(call) {
    const row = data.rows[call.row];
    const typical = typicalTime(call);
    const parked = call.length - call.total - call.stalled;
    const time =
        call.bound === 'unknown' ? 'an unknown time' : call.bound + timeText(call.duration);

    byId('call-title').textContent = joined(' ', row.name, 'took', time, marksText(call.marks));
    byId('call-facts').textContent = joined(
        ' · ', call.values ?? '', splitText(call.total, call.off), call.detail ?? '',
        typical === undefined
            ? 'no other call to compare'
            : `the median of ${plural(row.calls, 'call')} is ${timeText(typical)}`,
        call.argument && `argument ${call.argument}`, `at ${(call.start / 1e9).toFixed(9)} s`,
        `process ${call.pid}, thread ${call.tid}${call.thread && ` (${call.thread})`}`);
    byId('call-folded').textContent = joined(
        ' ',
        call.grain &&
            `Neighbouring calls under ${timeText(call.grain)} are merged into striped bars.`,
        call.cutAtLevel && `Calls more than ${call.cutAtLevel} levels down are not drawn.`,
        parked > 0 && `Its stack was parked for a further ${timeText(parked)}.`,
        call.stalled &&
            `The recorder stalled it for a further ${
                timeText(call.stalled)}: the timeline includes that, but the figures do not.`,
        call.duration > call.total && 'Only the piece under its last parent is drawn.');
}

/** @param {SlowCall} call @param {number} rank */
function showCall(call, rank) {
    const {root, parts} = readTimeline(call);

    [...byId('ranks').children].forEach((button, i) =>
                                            button.setAttribute('aria-pressed', `${i === rank}`));
    describeCall(call);
    showParts(parts, call);
    timeline = new Chart(byId('timeline'), root, true);
    timeline.search(flame.query);
}

/** @param {Row} row */
function showCallsOf(row) {
    const calls = slowCalls.get(row) ?? [];

    outlierButtons.forEach((button, other) =>
                               button.setAttribute('aria-pressed', `${other === row}`));
    byId('ranks').replaceChildren(...calls.map(
        (call, rank) => makeButton('', () => showCall(call, rank),
                                   make('span', 'quiet', `#${rank + 1} `), durationText(call))));
    showCall(calls[0], 0);
}

/** @param {string} query */
function searchCalls(query) {
    outlierButtons.forEach((button, row) => button.hidden = !matches(row.name, query));
    timeline?.search(query);
}

function startCalls() {
    const ranked =
        [...slowCalls].sort(([, [a]], [, [b]]) => excess(b) - excess(a) || b.duration - a.duration);

    for (const [row, [call]] of ranked) {
        const ratio = make('span', `ratio ${excess(call) > call.duration / 2 ? 'alarm' : 'quiet'}`,
                           ratioText(call));
        const button =
            makeButton('', () => showCallsOf(row), make('span', 'name', briefName(row.name)),
                       durationText(call), ratio);

        button.title = joined('\n', row.name, ratioText(call) && `${ratioText(call)} its median`);
        outlierButtons.set(row, button);
    }
    byId('outliers').append(...outlierButtons.values());
    byId('calls').hidden = !ranked.length;
    byId('no-calls').hidden = ranked.length > 0 && !data.profiles;
    byId('no-calls').textContent =
        data.profiles
            ? 'A profile has only totals, so it gives no timelines; for those, record with mode=trace or mode=flight.'
            : 'There are no calls.';
    if (ranked.length)
        showCallsOf(ranked[0][0]);
}
