// The requests: a summary by kind, and the slowest, each as its pieces on their threads. The
// address's parts are `request`, which is a rank, and `stretch`.

/** @param {RequestKind} kind */
function kindRow({callee, domain, source, whole, partial, median, p99, max, queued, total}) {
    const name = nameCell(joined(' ', calleeLabel(callee), domain && `(in ${domain})`),
                          wholeCalleeName(callee));

    return figuresRow('td', [
        name, countText(whole), timeText(median), timeText(p99), timeText(max),
        total ? shareText(queued, total) : '–', countText(partial), source
    ]);
}

/** @param {SlowRequest} request @param {number} stalled */
function queueText({hasGaps}, stalled) {
    return joined('; ', hasGaps ? 'queued or not recorded' : 'queued',
                  stalled && `the recorder stalled a thread for ${timeText(stalled)} of it`);
}

/** The time before each piece, and after the last. @param {SlowRequest} request */
function queuesOf(request) {
    const {pieces, length, queuedAfter, stalledAfter} = request;

    return [...pieces, {start: length, queued: queuedAfter, queuedStalled: stalledAfter}].map(
        ({start, queued, queuedStalled}) =>
            ({start: start - queued, length: queued, text: queueText(request, queuedStalled)}));
}

/** @param {SlowRequest} request @returns {Lane[]} */
function queueLanes(request) {
    const strips = queuesOf(request)
                       .filter(({length}) => length)
                       .map(({start, length, text}) => ({
                                level: 0,
                                start,
                                length,
                                label: `${text} · ${timeText(length)}`,
                                facts: `${text} · ${timeText(length)} · from ${timeText(start)}`,
                                classes: 'gap waiting'
                            }));

    return strips.length ? [{title: 'between pieces', note: '', strips}] : [];
}

/**
 * A piece goes below those that are still open.
 * @param {string} thread @param {Piece[]} pieces @returns {Lane}
 */
function threadLane(thread, pieces) {
    /** @type {number[]} */
    const ends = [];
    const strips = pieces.map(({callee, marks, start, length, text}) => {
        const free = ends.findIndex((end) => end <= start), level = free < 0 ? ends.length : free;
        const label = withMicro(text);

        ends[level] = start + length;
        return {
            ...calleeLooks(callee, marks),
            level,
            start,
            length,
            label,
            facts: `${label} · ${timeText(length)} · from ${timeText(start)}`
        };
    });

    return {title: thread, note: '', strips};
}

/** The rows of `sledtrace requests`. @param {SlowRequest} request */
function stepsOf(request) {
    /** @param {{start: number, length: number}} step @param {...(Node | string)} what */
    const stepOf = ({start, length}, ...what) =>
        make('div', 'step', make('span', 'quiet', `+${timeText(start)}`),
             make('span', '', timeText(length)), make('div', '', ...what));

    return queuesOf(request).flatMap((queue, i) => {
        const piece = request.pieces.at(i);
        const steps = queue.length ? [stepOf(queue, make('span', 'quiet', queue.text))] : [];

        if (piece)
            steps.push(stepOf(piece, withMicro(piece.text),
                              make('span', 'quiet', ` on ${piece.thread}`),
                              ...waitLines(piece.waits)));
        return steps;
    });
}

/** @param {SlowRequest} request @param {Lanes} lanes */
function showRequest(request, lanes) {
    const {pieces, piecesLeftOut} = request;
    const threads = [...new Set(pieces.map(({thread}) => thread))].map(
        (thread) => threadLane(thread, pieces.filter((piece) => piece.thread === thread)));

    byId('request-title').textContent = withMicro(request.summary);
    byId('request-place').textContent = placeText(request);
    byId('request-folded').textContent = joined(
        ' ',
        piecesLeftOut && `This page leaves out ${
                             plural(piecesLeftOut, 'lighter piece')}; see sledtrace requests.`,
        holdersLeftOutText(request));
    byId('steps').replaceChildren(...stepsOf(request));
    lanes.show([...threads, ...queueLanes(request), ...holderLanes(request)], request.length);
}

/** @param {SlowRequest} request @param {number} rank */
function requestButton({callee, key, bound, length}, rank) {
    return makeButton('', () => address.set({request: rank + 1, stretch: ''}),
                      make('span', 'name', joined(' ', calleeLabel(callee), key)),
                      boundedText(bound, length));
}

function showKinds() {
    const {kinds, kindCount, notes, count, slowest} = data.requests;
    const headings = ['name', 'whole', 'median', 'p99', 'max', 'queued', 'partial', 'kind'];

    byId('kinds').hidden = !kinds.length;
    byId('kinds').append(make('thead', '', figuresRow('th', headings)),
                         make('tbody', '', ...kinds.map(kindRow)));
    byId('request-notes')
        .append(...[...notes,
                    kindCount > kinds.length
                        ? `this page leaves out ${plural(kindCount - kinds.length, 'kind')}`
                        : '',
                    count > slowest.length ? `these are the ${slowest.length} slowest of ${
                                                 countText(count)}; see sledtrace requests`
                                           : '']
                    .map((note) => make('p', 'quiet', note)));
}

function startRequests() {
    const {slowest, notes, count} = data.requests;
    const trigger = slowest.findIndex(({isTrigger}) => isTrigger);

    byId('requests').hidden = !count && !notes.length;
    byId('request').hidden = !slowest.length;
    showKinds();
    if (!slowest.length)
        return;

    const lanes = new Lanes(byId('request-lanes'), 'stretch');

    byId('request-list').append(...slowest.map(requestButton));
    if (trigger >= 0 && !outliers[0]?.isTrigger) {
        byId('slowest').before(byId('requests'));
        tellRequestStory(slowest[trigger]);
    }
    address.watch(['request'], () => {
        const rank = pickedIndex('request', slowest.length) ?? Math.max(0, trigger);

        showRequest(slowest[rank], lanes);
        pick(byId('request-list'), rank);
    });
}
