// The paths on which one slow call took longer than a typical call, as `sledtrace slowest` has
// them.

/** By the values of `enum slow_preemption`. */
const PREEMPTION_VERDICTS = [
    '',
    'It was slow partly because it was preempted; these paths are ranked without that time.',
    'It was slow mostly because it was preempted; these paths are ranked without that time.',
    'It was slow because it was preempted, not because of its own code.',
];

/** A trace that grew between two readings may give another typical call. @param {SlowCall} call */
function comparisonOf({row, start, duration, typical}) {
    return data.comparisons.find((one) => one.row === row && one.start === start &&
                                          one.duration === duration && one.typical === typical);
}

/** @param {Comparison} comparison */
function comparisonNote({preemption, isUsual, paths, pathsLeftOut, hasSampled}) {
    return joined(' ', PREEMPTION_VERDICTS[preemption],
                  isUsual && paths.length &&
                      'A typical call takes nearly as long, so these are ranked by self time.',
                  !paths.length && !preemption &&
                      'It spent no more than a typical call on any path.',
                  pathsLeftOut && `See sledtrace slowest for ${plural(pathsLeftOut, 'more path')}.`,
                  hasSampled && SAMPLED_LEGEND);
}

/** @param {ComparedPath} compared */
function comparedRow({path, marks, excess, self, typicalSelf, calls, typicalCalls}) {
    return figuresRow('td', [
        make('span', '', path, ' ', make('span', 'alarm', marksText(marks))), timeText(excess),
        timeText(self), timeText(typicalSelf), countText(calls), countText(typicalCalls)
    ]);
}

/** @param {SlowCall} call */
function showExcess(call) {
    const comparison = comparisonOf(call);

    byId('excess').hidden = !comparison?.paths.length;
    byId('excess-rows').replaceChildren(...comparison?.paths.map(comparedRow) ?? []);
    byId('excess-note').textContent =
        comparison ? comparisonNote(comparison)
        : call.typical === undefined
            ? ''
            : 'To compare its paths with a typical call\'s, use sledtrace slowest.';
}
