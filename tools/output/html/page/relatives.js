// One function: its whole name, its figures, its callers and its callees.

/** @typedef {{row: Row | undefined, calls: number, total: number, marks: number}} Relative */

/** The heaviest first. @param {Row} row @param {0 | 1} end of an edge, at which they are */
function relativesOf(row, end) {
    return data.edges.filter((edge) => data.rows[edge[1 - end]] === row).map((edge) => {
        const [, , calls, total, marks] = edge;

        return /** @type {Relative} */ ({row: data.rows[edge[end]], calls, total, marks});
    });
}

/** @param {Node} label @param {string} calls @param {number} time @param {Row} of */
function shareRow(label, calls, time, of) {
    const share = make('td', 'share', shareText(time, of.total));

    share.style.setProperty('--share', shareText(time, of.total));
    return make('tr', '', make('td', '', label), make('td', '', calls),
                make('td', '', timeText(time)), share);
}

/** @param {Relative} relative @param {Row} of @param {boolean} isCaller */
function relativeRow({row, calls, total, marks}, of, isCaller) {
    const label = make('div', '', row ? functionLink(row) : make('span', 'quiet', '[top]'));

    // Beside a caller, they would read as its own.
    if (marks)
        label.append(makeRemark('alarm', joined(' ', isCaller && 'its calls:', marksText(marks))));
    return shareRow(label, countText(calls), total, of);
}

/** @param {Row} row @param {Relative[]} callers @param {Relative[]} callees */
function relativesNote(row, callers, callees) {
    const [, moreCallers = 0, moreCallees = 0] =
        data.edgesLeftOut.find(([index]) => data.rows[index] === row) ?? [];
    const sum = (/** @type {Relative[]} */ all) => all.reduce((time, {total}) => time + total, 0);
    const more = joined(' and ', moreCallers && plural(moreCallers, 'caller'),
                        moreCallees && plural(moreCallees, 'callee'));

    return joined(
        ' ',
        Math.max(sum(callers), sum(callees) + row.self) > row.total * 1.001 &&
            'It is recursive, so these times overlap, and the shares add up to over 100%.',
        more && `This page leaves out ${more}; see sledtrace report --callers or --callees.`,
        !callers.length && !moreCallers && 'It runs beside calls, and so has no caller.');
}

/** @param {Row} row */
function showRelatives(row) {
    const callers = relativesOf(row, 0), callees = relativesOf(row, 1);
    const self = shareRow(make('span', 'quiet', 'self time'), '', row.self, row);

    byId('callers').replaceChildren(...callers.map((caller) => relativeRow(caller, row, true)));
    byId('callees').replaceChildren(self,
                                    ...callees.map((callee) => relativeRow(callee, row, false)));
    byId('relatives-note').textContent = relativesNote(row, callers, callees);
}

/** @param {Row} row */
async function copyName(row) {
    try {
        await navigator.clipboard.writeText(wholeName(row));
        byId('copy').textContent = 'Copied';
    } catch {
        // A page that came over plain HTTP has no clipboard.
        getSelection()?.selectAllChildren(byId(row.whole ? 'whole-name' : 'function-name'));
        byId('copy').textContent = 'Selected: copy it now';
    }
}

/** That of the slow call above, or else the heaviest that matches the search. */
function shownRow() {
    return chosenRow() ?? outliers.map((call) => data.rows[call.row]).find(matchesSearch) ??
           listedRows.filter(matchesSearch).sort((a, b) => b.total - a.total).at(0);
}

function showFunction() {
    const row = shownRow();

    byId('function').hidden = !row;
    byId('no-function').textContent = row ? '' : noMatchText();
    if (!row)
        return;
    byId('function-name').textContent = row.name;
    byId('function-remarks').replaceChildren(...remarksOf(row));
    byId('whole-name').textContent = row.whole ?? '';
    byId('function-facts').textContent =
        joined(' · ', plural(row.calls, 'call'), `total ${timeText(row.total)}`,
               `self ${timeText(row.self)}`, splitText(row.total, row.off),
               row.kind === 'function' && row.place && `in ${row.place}`);
    byId('copy').textContent = 'Copy name';
    byId('copy').onclick = () => copyName(row);
    showRelatives(row);
}

function startRelatives() {
    address.watch(['function', 'search'], () => keepingFocus(byId('function'), showFunction));
}
