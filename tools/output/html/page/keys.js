// The keyboard. A list of buttons or links is one stop for Tab, and the arrows move within it.

const LISTS = '[role=group], .one-stop';

/** Groups within a `.one-stop` are one list. @param {Element} item */
function listOf(item) {
    return item.closest('.one-stop') ?? item.closest(LISTS);
}

/** @param {Element} list */
function itemsOf(list) {
    const all = /** @type {NodeListOf<HTMLElement>} */ (list.querySelectorAll('button, a[href]'));

    return [...all].filter((item) => item.offsetParent && listOf(item) === list);
}

/** Done as Tab goes down, so that the code which fills a list need not know. */
function chooseTabStops() {
    for (const items of [...document.querySelectorAll(LISTS)].map(itemsOf)) {
        const stop = items.find((item) => item === document.activeElement) ??
                     items.find((item) => item.matches('[aria-pressed=true]')) ?? items[0];

        for (const item of items)
            item.tabIndex = item === stop ? 0 : -1;
    }
}

/** @param {KeyboardEvent} event @param {HTMLElement} item */
function moveInList(event, item) {
    const list = listOf(item), items = list ? itemsOf(list) : [];
    const at = items.indexOf(item), last = items.length - 1;
    /** @type {Record<string, number>} */
    const places = {
        ArrowUp: at - 1,
        ArrowLeft: at - 1,
        ArrowDown: at + 1,
        ArrowRight: at + 1,
        Home: 0,
        End: last
    };

    if (at < 0 || !(event.key in places))
        return;
    event.preventDefault();
    items[places[event.key]]?.focus();
}

/**
 * The focus stays in `holder` even if `redraw` removes what has it.
 * @param {HTMLElement} holder @param {() => void} redraw
 */
function keepingFocus(holder, redraw) {
    const hadFocus = holder.contains(document.activeElement);

    redraw();
    if (hadFocus && !holder.contains(document.activeElement))
        itemsOf(holder)[0]?.focus({preventScroll: true});
}

/** Scrolls to a section, and has Tab go on from there. @param {HTMLElement} section */
function goTo(section) {
    const bar = section.id === 'graph' && section.querySelector('.bar[tabindex="0"]');

    section.tabIndex = -1;
    section.scrollIntoView();
    (bar instanceof HTMLElement ? bar : section).focus({preventScroll: true});
}

function startKeys() {
    const search = /** @type {HTMLInputElement} */ (byId('search'));

    document.onkeydown = (event) => {
        // With these, a key is the browser's: Alt and an arrow is Back.
        if (event.altKey || event.ctrlKey || event.metaKey || event.defaultPrevented)
            return;
        if (event.key === 'Tab') {
            chooseTabStops();
        } else if (event.key === 'Escape') {
            event.preventDefault();
            if (![Lanes.zoomAllOut(), flame.zoomOut()].includes(true))
                address.set({search: ''});
        } else if (event.key === '/' && event.target !== search) {
            event.preventDefault();
            search.select();
        } else if (event.target instanceof HTMLElement) {
            moveInList(event, event.target);
        }
    };
}
