// Makes the strips of timelines, and the lanes of the threads that were waited for.

const SPAN_HAS_FOLDED = 1, SPAN_IS_RUN = 2;

/** The bars that are no one function, in the order of analysis/timeline.h. */
const GAPS = [
    {name: 'waiting', classes: 'gap waiting'},
    {name: 'preempted', classes: 'gap preempted'},
    {name: 'unclassified', classes: 'gap'},
    {name: 'parked', classes: 'gap'},
    {name: 'stalled by the recorder', classes: 'gap stalled'},
    {name: '[short calls]', classes: 'plain'},
];

/** @param {Callee} callee @returns {Row | undefined} */
function calleeRow(callee) {
    return typeof callee === 'number' ? data.rows[callee] : undefined;
}

/** @param {Callee} callee */
function calleeGap(callee) {
    return typeof callee === 'number' && callee < 0 ? GAPS.at(callee) : undefined;
}

/** @param {Callee} callee */
function calleeName(callee) {
    return calleeRow(callee)?.name ?? calleeGap(callee)?.name ?? `${callee}`;
}

/** @param {Callee} callee */
function calleeLabel(callee) {
    return fittedName(calleeName(callee), 80).slice(0, 300);
}

/** @param {Callee} callee */
function wholeCalleeName(callee) {
    const row = calleeRow(callee);

    return row ? wholeName(row) : calleeName(callee);
}

/**
 * A library call's detail, with its lock's name. @param {string} detail @param {Holder[]} holders
 */
function withLockName(detail, holders) {
    return detail.replace(/^([\w ]+ )(0x[0-9a-f]+)/,
                          (_, kind, at) =>
                              kind + (holders.find((one) => one.address === at)?.lock ?? at));
}

/** The looks of a call's strip. @param {Callee} callee @param {number} marks */
function calleeLooks(callee, marks) {
    return {
        row: calleeRow(callee),
        colour: calleeName(callee),
        classes: joined(' ', calleeGap(callee)?.classes ?? '',
                        marks & ~(1 << data.marks.indexOf('tail call')) && 'marked')
    };
}

/** @param {Span} span */
function spanTimeText([, , , length, total]) {
    if (total > length)
        return `${timeText(total)} in all, of which a part is shown`;
    return timeText(total || length);
}

/** @param {Span} span @param {string} about what its library call was for @returns {Strip} */
function stripOf(span, about) {
    const [level, callee, start, length, total, calls, marks, flags, off] = span;
    const looks = calleeLooks(callee, marks), isGap = looks.classes.startsWith('gap');
    const name =
        joined(' ', calleeLabel(callee), calls > 1 && `× ${countText(calls)}`, marksText(marks));

    return {
        ...looks,
        level,
        start,
        length,
        classes: joined(' ', looks.classes, flags & SPAN_IS_RUN && 'merged'),
        label: isGap ? joined(' · ', name, about) : name,
        facts: joined(' · ', name, spanTimeText(span), `from ${timeText(start)}`,
                      !isGap && splitText(total, off), about,
                      flags & SPAN_HAS_FOLDED && 'callees are not drawn')
    };
}

/** A gap is about what its call is. @param {Span[]} spans @param {Holder[]} holders */
function stripsOf(spans, holders) {
    /** @type {string[]} */
    const details = [];

    return [...spans].reverse().map((span) => {
        const [level, callee] = span;

        details[level] = withLockName(span[9] ?? '', holders);
        return stripOf(span, calleeGap(callee)?.name === 'waiting' ? details[level - 1] ?? ''
                                                                   : details[level]);
    });
}

/** What a timeline leaves out. @param {Timeline} timeline */
function foldedText({grain, cutAtLevel}) {
    return joined(
        ' ', grain && `Neighbouring calls under ${timeText(grain)} are merged into striped bars.`,
        cutAtLevel && `Calls more than ${cutAtLevel} levels down are not drawn.`);
}

/**
 * What a thread did while it was not waited for is not to blame.
 * @param {Strip} strip @param {Holder} holder
 */
function fadedIfAside(strip, {periods, periodsLeftOut}) {
    const isInside = periods.some(([start, length]) => start < strip.start + strip.length &&
                                                       strip.start < start + length);

    return isInside || periodsLeftOut ? strip : {...strip, classes: `${strip.classes} aside`};
}

/**
 * Its first level shows when it was waited for.
 * @param {Holder} holder @param {Holder[]} all @returns {Lane}
 */
function holderLane(holder, all) {
    const periods = holder.periods.map(
        ([start, length]) => ({
            level: 0,
            start,
            length,
            label: holder.cause,
            facts: `${holder.cause} · this stretch is ${timeText(length)}, from ${timeText(start)}`,
            classes: joined(' ', 'held', holder.isUnsure && 'unsure')
        }));

    return {
        title: holder.thread,
        note: joined(' · ', 'its calls meanwhile', foldedText(holder),
                     holder.hasFibers && 'It ran fibers, whose calls are not drawn.',
                     holder.periodsLeftOut &&
                         `Later stretches in which it was waited for are not marked (${
                             countText(holder.periodsLeftOut)}).`),
        strips:
            [...periods, ...stripsOf(holder.bars, all).map((strip) => fadedIfAside(strip, holder))]
    };
}

/** @param {Holders} owner */
function holderLanes({holders}) {
    return holders.map((holder) => holderLane(holder, holders));
}

/** @param {Holders} owner */
function holdersLeftOutText({holdersLeftOut}) {
    return holdersLeftOut ? `There is no room for ${
                                plural(holdersLeftOut, 'more lane')} of threads that it waited for.`
                          : '';
}
