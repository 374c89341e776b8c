// Lists of buttons of which one is chosen.

/** @param {HTMLElement} list */
function buttonsOf(list) {
    return [...list.querySelectorAll('button')];
}

/** Scrolls the list to it, but not the page. @param {HTMLElement} list @param {number} index */
function pick(list, index) {
    const buttons = buttonsOf(list), top = buttons[index]?.offsetTop ?? 0;

    buttons.forEach((button, i) => button.setAttribute('aria-pressed', `${i === index}`));
    if (top < list.scrollTop || top + 20 > list.scrollTop + list.clientHeight)
        list.scrollTop = top - list.clientHeight / 2;
}

/**
 * The index that a part of the address gives, counting from 1.
 * @param {string} part @param {number} count
 */
function pickedIndex(part, count) {
    const index = Number(address.get(part)) - 1;

    return Number.isInteger(index) && index >= 0 && index < count ? index : undefined;
}
