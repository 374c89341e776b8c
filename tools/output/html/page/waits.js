// Says what a call or a request waited for, in the words of `sledtrace slowest`.

const SAMPLED_LEGEND = '* not traced, but seen in samples of the stack';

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
        lines.push(SAMPLED_LEGEND);
    return lines.map((line) => {
        const element = make('p', 'reason', line.trimStart());

        element.style.setProperty('--indent', `${indentOf(line) / 2}`);
        return element;
    });
}
