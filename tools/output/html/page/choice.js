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

/** A C name stands for itself. @param {Row} row */
function keyStem(row) {
    const ownName = fittedName(row.name, 0).replace(/#\d+/, '').replace(/\W+/g, '_').slice(0, 30);
    const whole = wholeName(row);

    return /^[\w.]{1,60}$/.test(whole) ? whole : `${ownName}-${hashOf(whole).toString(36)}`;
}

for (const row of data.rows) {
    const stem = keyStem(row);
    let key = stem;

    for (let twin = 2; rowsByKey.has(key); twin++)
        key = `${stem}-${twin}`;
    rowKeys.set(row, key);
    rowsByKey.set(key, row);
}

/** Those that ran. */
const listedRows = data.rows.filter((row) => row.calls || row.total || row.bins);

/** @param {Row} row */
function keyOf(row) {
    return rowKeys.get(row) ?? '';
}

/** In lower case, and '' if there is no search. */
function searchQuery() {
    return address.get('search').trim().toLowerCase();
}

/** @type {{query: string, rows: Set<Row>} | undefined} */
let found;

/**
 * A search goes by the names that are shown, since a C++ type is in the whole names of all that use
 * it. If that finds nothing, it tries those. Every function matches when there is no search.
 * @param {Row} row
 */
function matchesSearch(row) {
    const query = searchQuery();

    if (found?.query !== query) {
        const shown = listedRows.filter(({name}) => matches(name, query));
        const whole = () => listedRows.filter((other) => matches(wholeName(other), query));

        found = {query, rows: new Set(shown.length ? shown : whole())};
    }
    return !query || found.rows.has(row);
}

function noMatchText() {
    return searchQuery() ? `No function matches “${address.get('search').trim()}”.`
                         : 'There are no calls.';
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

/** A link that chooses a function. @param {Row} row @param {string} [section] to go to */
function functionLink(row, section) {
    const link = make('a', 'name', row.name);

    link.title = joined('\n', wholeName(row), row.place);
    link.setAttribute('href', `#function=${keyOf(row)}`);
    link.onclick = (event) => {
        if (event.ctrlKey || event.metaKey || event.shiftKey)
            return;
        event.preventDefault();
        address.set(choiceOf(row));
        if (section)
            goTo(byId(section));
    };
    return link;
}
