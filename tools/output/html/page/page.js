// Starts the page: its heading, what is missing from it, and the search.

function showHeading() {
    const title =
        data.traceCount > 1 ? `${data.traces[0]} and ${data.traceCount - 1} more` : data.traces[0];

    document.title = `${title} · Sled`;
    byId('title').textContent = title;
    byId('title').title = data.traces.join('\n');
    byId('summary').textContent =
        joined(' · ', timeText(data.duration), data.threads && plural(data.threads, 'thread'),
               plural(listedRows.length + data.functionsLeftOut, 'function'));
    if (data.callCost)
        byId('cost').textContent =
            `, an estimated ${timeText(data.callCost)} for each call` +
            (data.followsPointers ? ', and microseconds in the caller for a value behind a pointer'
                                  : '');
}

/** @param {string} id @param {(string | number | false)[]} lines those that are not 0 or false */
function showList(id, lines) {
    byId(id).append(...lines.filter(Boolean).map((line) => make('li', '', `${line}`)));
}

/** @param {string} graph @param {Path[]} paths */
function trimmedText(graph, paths) {
    const count = countText(paths.length - 1);

    return `The ${graph} has the ${count} heaviest paths; the rest are [folded away].`;
}

function showWhatIsMissing() {
    showList('notices', [
        ...data.notices.map(([state, trace, text]) => `${trace}: ${state}: ${text}`),
        data.noticesLeftOut &&
            `and ${countText(data.noticesLeftOut)} more such; see sledtrace info`,
        ...data.cautions,
    ]);
    showList('folded', [
        data.cuts.length > 1 && `Cut down with ${joined(', ', ...data.cuts)}.`,
        data.functionsLeftOut &&
            `To fit, this page leaves out ${
                plural(
                    data.functionsLeftOut,
                    'lighter function')}, drawn as [other functions]; sledtrace report lists all.`,
        data.namesShortened &&
            `Whole names that end in … are cut short (${countText(data.namesShortened)}).`,
        data.cutAtLevel &&
            `The flame graph stops at ${data.cutAtLevel} levels; deeper calls are [folded away].`,
        data.pathsTrimmed && trimmedText('flame graph', data.paths),
        data.invertedPathsTrimmed && trimmedText('bottom-up graph', data.invertedPaths),
        data.pathsForgotten &&
            'There were too many paths to count them all, so a part of a drawn path\'s calls may be in [folded away] too.',
        data.timedLeftOut &&
            `There are no timelines for the ${
                plural(data.timedLeftOut,
                       'function')} whose slowest calls are the shortest; see sledtrace slowest.`,
        data.slowCallsLeftOut &&
            `This page leaves out ${
                plural(data.slowCallsLeftOut, 'slow call')} of lower rank; see sledtrace slowest.`,
    ]);
}

function startSearch() {
    const box = /** @type {HTMLInputElement} */ (byId('search'));

    address.watch(['search'], () => box.value = address.get('search'));
    box.oninput = () => address.set({...choiceOf(undefined), search: box.value}, 'typing');
}

function startNavigation() {
    for (const section of document.querySelectorAll('section'))
        if (!section.hidden)
            byId('sections')
                .append(makeButton('', () => goTo(section),
                                   section.querySelector('h2')?.textContent ?? ''));
}

/**
 * Someone who was sent an address may not know where to look. After a reload, the browser scrolls.
 */
function goToAddressed() {
    const [load] =
        /** @type {PerformanceNavigationTiming[]} */ (performance.getEntriesByType('navigation'));
    const sections = {
        graph: ['flame', 'direction', 'weight'],
        requests: ['request', 'stretch'],
        table: ['sort', 'order']
    };
    const [id] =
        Object.entries(sections).find(([, parts]) => parts.some((part) => address.get(part))) ?? [];

    if (id && load?.type === 'navigate' && !chosenRow())
        byId(id).scrollIntoView();
}

showHeading();
showWhatIsMissing();
startCalls();
startRequests();
startFlame();
startRelatives();
startTable();
startSearch();
startNavigation();
startKeys();
address.start();
goToAddressed();
