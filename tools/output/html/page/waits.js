// Says what a call or a request waited for, in the words of `sledtrace slowest`.

/** The terminal's units are ASCII. A file's name or a value stays as it is. @param {string} text */
function withMicro(text) {
    return text.replace(
        /^ *on .*?(?=: [\d.]+ us in \d+ calls?$|$)|"(?:\\.|[^"])*"|(?<=(?:^| )[\d.]+ )us\b/g,
        (found) => found === 'us' ? 'µs' : found);
}

/** @param {string} line */
function indentOf(line) {
    return line.length - line.trimStart().length;
}

/** @param {Wait} wait */
function waitText({self, spent, path, calls, marks}) {
    return joined(' ', timeText(self), spent, 'in', path, calls > 1 && `(${plural(calls, 'call')})`,
                  marksText(marks));
}

/** @param {Wait[]} waits @returns {HTMLElement[]} */
function waitLines(waits) {
    const lines = waits.flatMap(
        (wait) => [waitText(wait), ...wait.reasons.map((line) => `  ${withMicro(line)}`)]);

    if (waits.some((wait) => wait.hasSampled))
        lines.push('* not traced, but seen in samples of the stack');
    return lines.map((line) => {
        const element = make('p', 'reason', line.trimStart());

        element.style.setProperty('--indent', `${indentOf(line) / 2}`);
        return element;
    });
}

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
