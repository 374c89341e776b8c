// The table of functions.

const TIME_COLUMNS = /** @type {const} */ ([
    'total', 'self', ...splitParts(data.rows.some((row) => hasUnclassified(row.total, row.off))),
    'min', 'p50', 'p90', 'p99', 'max'
]);
const COLUMNS = /** @type {const} */ (['name', 'calls', ...TIME_COLUMNS]);
const FIRST_ROWS = 50;
const NAME_ORDER = new Intl.Collator('en', {numeric: true});

/** @typedef {typeof COLUMNS[number]} Column */

/** @type {Partial<Record<Column, string>>} */
const COLUMN_MEANINGS = {
    total: 'Time in the function and its callees; a call inside another of it counts once',
    self: 'Self time: time in the function, less that in its traced callees',
};

let mostRows = FIRST_ROWS;

/** The address has a column as `sort`, and `order` if that is reversed. */
function tableOrder() {
    const column = COLUMNS.find((name) => name === address.get('sort')) ?? 'total';
    const isReversed = address.get('order') === 'reversed';

    return {column, isReversed, descending: isReversed === (column === 'name')};
}

/** @param {Row} row @param {Exclude<Column, 'name'>} column @returns {number | undefined} */
function figureOf(row, column) {
    return {...row, ...row.off && splitOf(row.total, row.off)}[column];
}

/** Heights are logarithmic, so that one slow call shows beside a million. @param {Row} row */
function histogramOf({bins = [], min = 0, max = 0}) {
    const tallest = Math.log1p(Math.max(...bins));
    const edge = (/** @type {number} */ bin) =>
        timeText((min + 1) * ((max + 1) / (min + 1)) ** (bin / bins.length) - 1);

    return make('div', 'histogram', ...bins.map((count, bin) => {
        const column = make('span', '');

        column.style.setProperty('--height',
                                 `${count ? 10 + 90 * Math.log1p(count) / tallest : 0}%`);
        if (count)
            column.title = `${plural(count, 'call')}, ${edge(bin)} to ${edge(bin + 1)}`;
        return column;
    }));
}

/** @param {Row} row */
function openFunction(row) {
    address.set(choiceOf(row));
    goTo(byId(slowCalls.has(row) ? 'slowest' : 'relatives'));
}

/** @param {Row} row */
function tableRow(row) {
    const name = makeButton('name', () => openFunction(row), row.name);
    const times = TIME_COLUMNS.map((column) => timeText(figureOf(row, column)));
    const cells = [make('div', '', name, ...remarksOf(row)), countText(row.calls), ...times];

    name.title = joined('\n', wholeName(row), row.place);
    name.setAttribute('aria-pressed', `${row === chosenRow()}`);
    return figuresRow('td', [...cells, histogramOf(row)]);
}

/** @param {Row[]} rows @param {Column} column @param {1 | -1} sign */
function sortedRows(rows, column, sign) {
    if (column === 'name')
        return rows.sort((a, b) => sign * NAME_ORDER.compare(a.name, b.name));
    return rows.map((row) => ({row, figure: figureOf(row, column) ?? -1}))
        .sort((a, b) => sign * (a.figure - b.figure))
        .map(({row}) => row);
}

function drawTable() {
    const {column, descending} = tableOrder();
    const rows = sortedRows(listedRows.filter(matchesSearch), column, descending ? -1 : 1);
    const shown = rows.slice(0, mostRows);
    const count = `${countText(shown.length)} of ${plural(listedRows.length, 'function')}`;

    COLUMNS.forEach((other, i) => byId('columns').children[i].ariaSort = other !== column ? null
                                                                         : descending
                                                                             ? 'descending'
                                                                             : 'ascending');
    byId('rows').replaceChildren(...shown.map(tableRow));
    byId('row-count').textContent = !rows.length                       ? noMatchText()
                                    : shown.length < listedRows.length ? count
                                                                       : '';
    byId('more').hidden = shown.length === rows.length;
}

/** @param {Column} column */
function columnHeading(column) {
    const sort = () => {
        const before = tableOrder();

        address.set({
            sort: column === 'total' ? '' : column,
            order: column === before.column && !before.isReversed ? 'reversed' : ''
        });
    };
    const button = makeButton('', sort, column === 'name' ? 'function' : column);

    button.title = COLUMN_MEANINGS[column] ?? '';
    return make('th', '', button);
}

function startTable() {
    byId('columns').append(...COLUMNS.map(columnHeading), make('th', '', 'min–max (log)'));
    byId('more').onclick = () => {
        mostRows *= 2;
        drawTable();
    };
    address.watch(['search'], () => mostRows = FIRST_ROWS);
    address.watch(['search', 'sort', 'order', 'function'], drawTable);
}
