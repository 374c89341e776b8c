// The slowest calls: a list of functions, and one call in detail. The address's parts are
// `function`, `call`, which is a rank, and `span`.

/** @type {Map<Row, SlowCall[]>} */
const slowCalls = new Map();

for (const call of data.slowCalls)
    slowCalls.set(data.rows[call.row], [...slowCalls.get(data.rows[call.row]) ?? [], call]);

/** @param {SlowCall} call */
function excess({bound, duration, idle, typical}) {
    if (bound === 'unknown')
        return Number.MAX_SAFE_INTEGER;
    return typical === undefined ? 0 : Math.max(0, duration - idle - typical);
}

/** Each function's slowest call. Those that set snapshots off come first, as the data has them. */
const outliers =
    [...slowCalls.values()]
        .map(([call]) => call)
        .sort((a, b) => b.isTrigger - a.isTrigger ||
                        (a.isTrigger ? 0 : excess(b) - excess(a) || b.duration - a.duration));

/** @param {SlowCall} call */
function ratioText({bound, duration, idle, typical}) {
    if (!typical || bound === 'unknown')
        return '';

    const ratio = (duration - idle) / typical;

    return `${ratio < 10 ? ratio.toFixed(1) : countText(Math.round(ratio))}×`;
}

/** @param {Bound | 'unknown'} bound @param {number} time */
function boundedText(bound, time) {
    const signs = {'': '', 'at least ': '≥ ', 'at most ': '≤ ', 'about ': '≈ '};

    return bound === 'unknown' ? 'unknown' : signs[bound] + timeText(time);
}

/** @param {SlowCall} call */
function callTitle({row, values, bound, duration, marks}) {
    const name = values ? calleeName(row).replace(/\([^()]*\)( const)?$/, '') : calleeName(row);

    return joined(' ', name + values, 'took',
                  bound === 'unknown' ? 'an unknown time' : bound + timeText(duration),
                  marksText(marks));
}

/** @param {SlowCall} call */
function typicalText({typical, typicalBound}) {
    return `a typical call takes ${typicalBound}${timeText(typical)}`;
}

/** @param {{start: number, pid: number, trace: string}} item */
function placeText({start, pid, trace}) {
    return joined(', ', `at ${(start / 1e9).toFixed(9)} s in process ${pid}`,
                  data.traceCount > 1 && `in ${trace}`);
}

/** @param {SlowCall} call */
function describeCall(call) {
    const parked = call.length - call.total - call.stalled;
    const unnamed = call.depth - call.callers.length;

    byId('call-title').textContent = callTitle(call);
    byId('call-facts').textContent =
        joined(' · ', splitText(call.total, call.off), withLockName(call.detail, call.holders),
               call.typical === undefined
                   ? 'no other whole call to compare it with'
                   : `${typicalText(call)} (the median of ${countText(call.peers)})`,
               call.argument && `argument ${call.argument}`);
    byId('call-place').textContent = placeText(call);
    byId('call-folded').textContent = joined(
        ' ', foldedText(call),
        parked > 0 && `Its stack was parked for a further ${timeText(parked)}.`,
        call.stalled && `The recorder stalled it for a further ${timeText(call.stalled)}: ` +
                            'the timeline includes that, but the figures do not.',
        call.idle && `${timeText(call.idle)} of it was idle, which is not ranked or compared.`,
        call.duration > call.total && 'Only the piece under its last parent is drawn and summed.',
        holdersLeftOutText(call));
    return call.depth ? `called from ${
                            joined(' > ', unnamed && `(${countText(unnamed)} more)`,
                                   ...call.callers.map(calleeLabel))}`
                      : '';
}

/** @param {SlowCall} call @param {Lanes} lanes */
function showCall(call, lanes) {
    /** @type {Span} */
    const root = [0, call.row, 0, call.length, call.total, 1, call.marks, 0, call.off, call.detail];
    const callers = describeCall(call);
    const strips = stripsOf([...call.bars, root], call.holders);

    byId('call-waits').replaceChildren(...waitLines(call.waits));
    showExcess(call);
    showParts(call);
    lanes.show([{title: call.thread, note: callers, strips}, ...holderLanes(call)], call.length);
}

/** @param {Row | undefined} row that has no call to show */
function noCallText(row) {
    const hint = 'for those, record with mode=trace or mode=flight.';

    if (data.profiles && !outliers.length)
        return `A profile has only totals, so it gives no timelines; ${hint}`;
    if (row)
        return `This page has no single call of ${row.name}.`;
    return listedRows.some(matchesSearch)
               ? 'This page has no single call of a function that matches.'
               : noMatchText();
}

/** @param {Row} row @param {SlowCall[]} calls */
function showRanks(row, calls) {
    const list = byId('ranks');

    if (list.dataset.function === keyOf(row))
        return;
    list.dataset.function = keyOf(row);
    list.replaceChildren(...calls.map(
        (call, rank) => makeButton(
            'pill', () => address.set({...choiceOf(row), call: rank ? rank + 1 : ''}),
            make('span', 'quiet', `#${rank + 1} `), boundedText(call.bound, call.duration))));
}

/** @param {Lanes} lanes */
function showChoice(lanes) {
    const rows = outliers.map((call) => data.rows[call.row]);
    const row = chosenRow() ?? rows.find(matchesSearch);
    const calls = row && slowCalls.get(row);

    buttonsOf(byId('outliers')).forEach((button, i) => button.hidden = !matchesSearch(rows[i]));
    byId('call').hidden = !calls;
    byId('no-calls').hidden = Boolean(calls) && !data.profiles;
    byId('no-calls').textContent =
        calls ? 'The profiles have only totals, so these calls are from the other traces.'
              : noCallText(row);
    if (calls) {
        const rank = pickedIndex('call', calls.length) ?? 0;

        showRanks(row, calls);
        pick(byId('ranks'), rank);
        showCall(calls[rank], lanes);
    }
    pick(byId('outliers'), row ? rows.indexOf(row) : -1);
}

/** @param {SlowCall} call */
function outlierButton(call) {
    const row = data.rows[call.row], ratio = ratioText(call);
    const button = makeButton(
        '', () => address.set(choiceOf(row)), make('span', 'name', row.name),
        boundedText(call.bound, call.duration),
        make('span', `ratio ${excess(call) > call.duration / 2 ? 'alarm' : 'quiet'}`, ratio));

    button.title = joined('\n', wholeName(row), ratio && `${ratio} a typical call`);
    return button;
}

function startCalls() {
    const lanes = new Lanes(byId('timeline'), 'span');

    byId('outliers').append(...outliers.map(outlierButton));
    byId('calls').hidden = !outliers.length;
    address.watch(['function', 'call', 'search'], () => showChoice(lanes));
    if (outliers[0]?.isTrigger)
        tellCallStory(outliers[0]);
}
