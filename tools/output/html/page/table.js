// The table of functions.

const TIME_COLUMNS = /** @type {const} */ ([
    'total', 'self', ...splitParts(data.rows.some((row) => hasUnclassified(row.total, row.off))),
    'min', 'p50', 'p90', 'p99', 'max'
]);
const COLUMNS = /** @type {const} */ (['name', 'calls', ...TIME_COLUMNS]);
const ROWS_AT_A_TIME = 50;

/** @typedef {typeof COLUMNS[number]} Column */

const listedRows = data.rows.filter((row) => row.calls || row.total || row.bins);
const tableView = {
    column: /** @type {Column} */ ('total'),
    descending: true,
    query: '',
    most: ROWS_AT_A_TIME
};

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
function openCallsOf(row) {
    showCallsOf(row);
    outlierButtons.get(row)?.scrollIntoView({block: 'nearest'});
    byId('slowest').scrollIntoView();
    byId('call-title').focus();
}

/** @param {Row} row */
function tableRow(row) {
    const name = slowCalls.has(row)
                     ? makeButton('name', () => openCallsOf(row), briefName(row.name))
                     : make('span', 'name', briefName(row.name));
    const label = make('div', '', name);
    const times = TIME_COLUMNS.map((column) => figureOf(row, column));

    name.title = joined('\n', row.name, row.place);
    if (row.kind !== 'function')
        label.append(make('span', 'quiet', `(${row.kind} in ${row.place})`));
    if (row.marks)
        label.append(make('span', 'alarm', marksText(row.marks)));
    return make('tr', '',
                ...[label, countText(row.calls), ...times.map(timeText), histogramOf(row)].map(
                    (cell) => make('td', '', cell)));
}

/** @param {Row} a @param {Row} b */
function compareRows(a, b) {
    const column = tableView.column;
    const order = column === 'name' ? a.name.localeCompare(b.name)
                                    : (figureOf(a, column) ?? -1) - (figureOf(b, column) ?? -1);

    return tableView.descending ? -order : order;
}

function drawTable() {
    const rows = listedRows.filter((row) => matches(row.name, tableView.query)).sort(compareRows);
    const shown = rows.slice(0, tableView.most);

    COLUMNS.forEach((column, i) => byId('columns').children[i].ariaSort =
                        column !== tableView.column ? null
                        : tableView.descending      ? 'descending'
                                                    : 'ascending');
    byId('rows').replaceChildren(...shown.map(tableRow));
    byId('row-count').textContent =
        shown.length < listedRows.length
            ? `${countText(shown.length)} of ${plural(listedRows.length, 'function')}`
            : '';
    byId('more').hidden = shown.length === rows.length;
}

/** @param {Column} column */
function sortTable(column) {
    tableView.descending = column === tableView.column ? !tableView.descending : column !== 'name';
    tableView.column = column;
    drawTable();
}

/** @param {string} query */
function searchTable(query) {
    tableView.query = query;
    tableView.most = ROWS_AT_A_TIME;
    drawTable();
}

function startTable() {
    byId('columns').append(
        ...COLUMNS.map((column) => make('th', '',
                                        makeButton('', () => sortTable(column),
                                                   column === 'name' ? 'function' : column))),
        make('th', '', 'min to max, log scales'));
    byId('more').onclick = () => {
        tableView.most += ROWS_AT_A_TIME;
        drawTable();
    };
}
