// The tree of bars that a chart draws: their places, their keys, and groups of narrow ones.

/**
 * @typedef {object} Bar
 * @property {Row | undefined} row undefined if it is no one function
 * @property {string} label
 * @property {number} start
 * @property {number} length
 * @property {number} marks
 * @property {boolean} merged
 * @property {() => string} describe
 * @property {Bar[]} children from left to right
 * @property {Bar} [parent]
 * @property {string} [key] what stands for it in the address; the root has none
 * @property {boolean} [isGroup] it stands in for its children, and is not among its parent's
 */

/** Bars past this many, or narrower than this, are grouped until a zoom gives them room. */
const MOST_BARS = 600;
const LEAST_SHARE = 1 / 500;

/** A wider group is split, so that zooming to it always gains room. */
const WIDEST_GROUP = 1 / 8;

/**
 * Gives each bar its place and its key. A key comes from the names on the bar's path, and so
 * outlasts a change of widths.
 * @param {Bar} bar @param {number} start
 */
function layOut(bar, start) {
    bar.start = start;
    for (const child of bar.children) {
        child.parent = bar;
        child.key = hashOf(joined(' ', bar.key ?? '', child.row ? keyOf(child.row) : child.label))
                        .toString(36);
        layOut(child, start);
        start += child.length;
    }
}

/** It and all below it. @param {Bar} root */
function barsFrom(root) {
    const all = [root];

    for (const bar of all)
        all.push(...bar.children);
    return all;
}

/**
 * A group's key is its first bar's, and how many it holds. @param {Bar} root @param {string} key
 */
function findBar(root, key) {
    const [first, count] = key.split('.');
    const bar = barsFrom(root).find((other) => other.key === first);

    if (!bar?.parent || !(Number(count) >= 1))
        return bar;

    const at = bar.parent.children.indexOf(bar);

    return groupOf(bar.parent.children.slice(at, at + Number(count)), bar.parent);
}

/** @param {Bar} bar */
function isMatch(bar) {
    return Boolean(searchQuery() && bar.row && matchesSearch(bar.row));
}

/** @param {Bar} root @returns {number} bars of this length or less are grouped */
function narrowLength(root) {
    const lengths = Float64Array.from(barsFrom(root), (bar) => bar.length).sort();

    return Math.max(root.length * LEAST_SHARE, lengths.at(-MOST_BARS) ?? 0);
}

/** @param {Bar[]} children neighbours @param {Bar} parent @returns {Bar} */
function groupOf(children, parent) {
    const start = children[0].start, last = children[children.length - 1];
    const describe = () => `${plural(children.length, 'bar')}; zoom in to see them`;

    if (children.length === 1 && !last.children.length)
        return last;
    return {
        row: undefined,
        label: '[too narrow to draw]',
        start,
        length: last.start + last.length - start,
        marks: 0,
        merged: false,
        describe,
        children,
        parent,
        key: `${children[0].key}.${children.length}`,
        isGroup: true
    };
}
