// The chosen function and the search, which all of the page follows. They are the address's parts
// `function` and `search`.

/**
 * What stands for each function in an address. It is made from the name and not the row's number,
 * so that an address never shows another function on a page that was exported again.
 * @type {Map<Row, string>}
 */
const rowKeys = new Map();

/** @type {Map<string, Row>} */
const rowsByKey = new Map();

for (const row of data.rows) {
    const stem = /^[\w.]{1,60}$/.test(row.name)
                     ? row.name
                     : `${briefName(row.name).replace(/\W+/g, '_').slice(-30)}-${
                           hashOf(row.name).toString(36)}`;
    let key = stem;

    for (let twin = 2; rowsByKey.has(key); twin++)
        key = `${stem}-${twin}`;
    rowKeys.set(row, key);
    rowsByKey.set(key, row);
}

/** @param {Row} row */
function keyOf(row) {
    return rowKeys.get(row) ?? '';
}

/** In lower case, and '' if there is no search. */
function searchQuery() {
    return address.get('search').trim().toLowerCase();
}

/** Every function matches when there is no search. @param {Row} row */
function matchesSearch(row) {
    return matches(row.name, searchQuery());
}

/** The function that the address names, if any. A new search drops it. */
function chosenRow() {
    return rowsByKey.get(address.get('function'));
}

/** The parts that are about the chosen function, and so go when it does. */
const CHOICE_PARTS = ['function', 'call', 'span'];

/** The changes that choose a function, or none. @param {Row | undefined} row @returns {Parts} */
function choiceOf(row) {
    return {
        ...Object.fromEntries(CHOICE_PARTS.map((name) => [name, ''])),
        function: row ? keyOf(row) : ''
    };
}

/** A link that chooses a function. @param {Row} row */
function functionLink(row) {
    const link = make('a', 'name', briefName(row.name));

    link.title = joined('\n', row.name, row.place);
    link.setAttribute('href', `#function=${keyOf(row)}`);
    link.onclick = (event) => {
        if (event.ctrlKey || event.metaKey || event.shiftKey)
            return;
        event.preventDefault();
        address.set(choiceOf(row));
    };
    return link;
}
