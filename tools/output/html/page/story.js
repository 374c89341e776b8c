// The sentence at the top of the page, about the call or span that set the snapshots off.

/** A wait, and the heaviest reason at each level under it. @param {Wait} wait */
function waitStory(wait) {
    const {reasons} = wait;
    const end = reasons.findIndex((line, i) => i && indentOf(line) <= indentOf(reasons[i - 1]));
    let story = waitText(wait), joint = ':';

    for (const line of reasons.slice(0, end < 0 ? undefined : end)) {
        const text = withMicro(line.trimStart());
        const goesOn = story.endsWith('meanwhile spent') || text.startsWith('on ');

        story += `${goesOn ? '' : joint} ${text}`;
        joint = goesOn ? joint : ';';
    }
    return story;
}

/**
 * Tells at the top of the page what set the snapshots off.
 * @param {string} subject @param {string} rest @param {boolean} hasSampled
 */
function showStory(subject, rest, hasSampled) {
    byId('story').replaceChildren(
        make('b', '', subject), rest,
        hasSampled ? ' A name with * was not traced, but seen in samples of the stack.' : '');
}

/** @param {SlowCall} call */
function tellCallStory(call) {
    const [wait] = call.waits, [callee, , self, marks] = call.parts[0];
    const preempted = call.off?.[1] ?? 0;
    const isWait = wait && wait.self >= (call.total - call.idle) / 4;
    const spent =
        isWait ? waitStory(wait)
               : joined(' ', timeText(self), 'in', calleeLabel(callee), 'itself', marksText(marks));

    showStory(callTitle(call),
              joined('', call.argument && `, with argument ${call.argument}`,
                     call.typical !== undefined && `, where ${typicalText(call)}`, '.',
                     call.idle && ` It was idle for ${timeText(call.idle)} of that.`,
                     preempted >= call.total / 4 && preempted &&
                         ` For ${timeText(preempted)} it was ready to run, but had no processor.`,
                     (isWait || !call.idle) && ` It spent ${spent}.`),
              Boolean(isWait && wait.hasSampled));
}

/** @param {SlowRequest} request */
function tellRequestStory({summary, pieces, length}) {
    const [wait] = pieces.flatMap(({waits}) => waits).sort((a, b) => b.self - a.self);
    const isHeavy = wait !== undefined && wait.self >= length / 4;

    showStory(withMicro(summary), isHeavy ? `. It spent ${waitStory(wait)}.` : '.',
              isHeavy && Boolean(wait.hasSampled));
}
