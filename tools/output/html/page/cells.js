// The rows and cells of tables.

/** @param {string} tag @param {(string | Node)[]} cells */
function figuresRow(tag, cells) {
    return make('tr', '', ...cells.map((cell) => make(tag, '', cell)));
}

/** @param {string} label @param {string} title @param {...Node} remarks */
function nameCell(label, title, ...remarks) {
    const name = make('span', 'name', label);

    name.title = title;
    return make('div', '', name, ...remarks);
}

/** A narrow cell may cut it short. @param {string} classes @param {string} text */
function makeRemark(classes, text) {
    const remark = make('span', classes, text);

    remark.title = text;
    return remark;
}

/**
 * @param {[classes: string, text: string | number | false | undefined][]} remarks some are empty
 */
function remarkElements(remarks) {
    return remarks.flatMap(([classes, text]) => text ? [makeRemark(classes, `${text}`)] : []);
}

/** What follows a function's name, as in `sledtrace report`. @param {Row} row */
function remarksOf(row) {
    const marks = row.sharedWith ? row.marks & ~(1 << data.marks.indexOf('shared')) : row.marks;

    return remarkElements([
        ['quiet', row.kind !== 'function' && `(${row.kind} in ${row.place})`],
        ['alarm', marksText(marks)],
        ['alarm', row.sharedWith && `[shared with ${row.sharedWith}]`],
        ['quiet', row.mostlyTracing && '[mostly tracing]'],
    ]);
}
