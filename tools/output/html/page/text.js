// Elements, and the wording of figures. Names reach the page only as text nodes.

/** @param {string} id */
function byId(id) {
    return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** @param {string} tag @param {string} classes @param {...(Node | string)} children */
function make(tag, classes, ...children) {
    const element = document.createElement(tag);

    element.className = classes;
    element.append(...children);
    return element;
}

/** @param {string} classes @param {() => void} action @param {...(Node | string)} children */
function makeButton(classes, action, ...children) {
    const button = make('button', classes, ...children);

    button.onclick = action;
    return button;
}

/** @param {number | undefined} ns */
function timeText(ns) {
    if (ns === undefined)
        return '–';
    if (ns < 999.5)
        return `${Math.round(ns)} ns`;

    const power = ns < 999.5e3 ? 1 : ns < 999.5e6 ? 2 : 3;
    const value = ns / 1000 ** power;

    return `${value < 999.5 ? value.toPrecision(3) : value.toFixed(0)} ${
            ['µs', 'ms', 's'][power - 1]}`;
}

/** @param {number} count */
function countText(count) {
    return count.toLocaleString('en-US');
}

/** @param {number} count @param {string} noun */
function plural(count, noun) {
    return `${countText(count)} ${noun}${count === 1 ? '' : 's'}`;
}

/** @param {number} part @param {number} whole */
function shareText(part, whole) {
    return `${(whole ? 100 * part / whole : 0).toFixed(1)}%`;
}

/** @param {number} marks */
function marksText(marks) {
    return marks ? `[${data.marks.filter((_, bit) => marks >> bit & 1).join(', ')}]` : '';
}

/**
 * @param {string} separator @param {...(string | number | false)} parts those that are not empty
 */
function joined(separator, ...parts) {
    return parts.filter(Boolean).join(separator);
}

/**
 * Drops a name's outer scopes until it fits, so that its own part is the last to go.
 * @param {string} name @param {number} room in characters
 */
function fittedName(name, room) {
    const scopes = name.split('::');
    let text = name;

    while (text.length > room && scopes.length > 1) {
        scopes.shift();
        text = `${scopes.length > 1 ? '…' : ''}${scopes.join('::')}`;
    }
    return text;
}

/** @param {Row} row */
function wholeName(row) {
    return row.whole ?? row.name;
}

/** @param {string} name @param {string} query in lower case */
function matches(name, query) {
    return name.toLowerCase().includes(query);
}

/** FNV-1a. @param {string} text */
function hashOf(text) {
    let hash = 0x811c9dc5;

    for (let i = 0; i < text.length; i++)
        hash = Math.imul(hash ^ text.charCodeAt(i), 0x01000193);
    return hash >>> 0;
}
