// Nested bars that zoom, for the flame graph. The zoom is a part of the address.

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

const BAR_HEIGHT = 22;

/** Bars past this many, or narrower than this, are grouped until a zoom gives them room. */
const MOST_BARS = 600;
const LEAST_SHARE = 1 / 500;

/** A wider group is split, so that zooming to it always gains room. */
const WIDEST_GROUP = 1 / 8;

/** About how many pixels a character of a label takes. */
const CHARACTER_WIDTH = 7;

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

/** Not yellow, which is for matches. @param {string} name */
function hueOf(name) {
    return (80 + hashOf(name) % 310) % 360;
}

/** @param {Bar} bar */
function figuresText(bar) {
    return joined(' ', bar.describe(), marksText(bar.marks));
}

/** @param {Bar} bar @param {number} x @param {number} y */
function showTip(bar, x, y) {
    const tip = byId('tip');
    const name = bar.label.length > 600 ? `${bar.label.slice(0, 600)}…` : bar.label;

    tip.replaceChildren(make('b', '', name), '\n', figuresText(bar));
    tip.hidden = false;
    tip.style.left = '0';
    tip.style.left = `${Math.max(0, Math.min(x + 12, innerWidth - tip.offsetWidth - 20))}px`;
    tip.style.top =
        `${y + 16 + tip.offsetHeight > innerHeight ? y - tip.offsetHeight - 26 : y + 16}px`;
}

function hideTip() {
    byId('tip').hidden = true;
}

/** How many of a zoomed bar's callers stay in sight above it. */
const OUTER_LEVELS_IN_SIGHT = 6;

class Chart {
    /** @param {HTMLElement} holder @param {string} part of the address @param {Bar} root */
    constructor(holder, part, root) {
        this.holder = holder;
        this.part = part;
        this.root = root;
        this.zoomed = root;
        this.narrow = 0;
        this.width = 0;
        this.area = make('div', 'bars');
        this.window = make('div', 'window', this.area);
        this.status = make('div', 'zoomed');
        /** @type {Map<Bar, HTMLElement>} */
        this.drawn = new Map();
        layOut(root, 0);
        holder.replaceChildren(this.window, this.status);
    }

    /** @param {Bar} bar */
    zoom(bar) {
        address.set({[this.part]: bar.key ?? ''});
        this.drawn.get(this.zoomed)?.focus();
    }

    /** @returns {boolean} whether it was zoomed */
    zoomOut() {
        const wasZoomed = this.zoomed !== this.root;

        hideTip();
        if (wasZoomed)
            address.set({[this.part]: ''});
        return wasZoomed;
    }

    /** Draws what the address says. */
    show() {
        const hadFocus = this.holder.contains(document.activeElement), before = this.zoomed;

        this.zoomed = findBar(this.root, address.get(this.part)) ?? this.root;
        this.draw();

        const button = /** @type {HTMLElement} */ (this.drawn.get(this.zoomed));

        if (this.zoomed.key !== before.key)
            this.window.scrollTop = button.offsetTop - OUTER_LEVELS_IN_SIGHT * BAR_HEIGHT;
        if (hadFocus)
            button.focus({preventScroll: true});
    }

    /** Labels are fitted to a width. */
    refit() {
        if (this.width !== this.holder.clientWidth)
            this.show();
    }

    /** The way back, and the figures of the bar that fills the chart. */
    drawStatus() {
        const bar = this.zoomed, row = bar.row;

        this.status.hidden = bar === this.root;
        this.status.replaceChildren(
            makeButton('pill', () => this.zoom(this.root), 'Zoom out (Esc)'),
            row && listedRows.includes(row) ? functionLink(row, 'relatives')
                                            : make('b', 'name', bar.label),
            make('span', 'quiet', this.status.hidden ? '' : figuresText(bar)));
    }

    draw() {
        const outer = [];

        hideTip();
        this.width = this.holder.clientWidth;
        this.narrow = narrowLength(this.zoomed);
        this.drawn.clear();
        this.area.replaceChildren();
        this.area.classList.toggle('searching', searchQuery() !== '');
        for (let bar = this.zoomed.parent; bar; bar = bar.parent)
            outer.unshift(bar);
        outer.forEach((bar, level) => this.drawBar(bar, level, 0, 1).classList.add('outer'));
        this.area.style.height = `${this.drawTree(this.zoomed, outer.length) * BAR_HEIGHT}px`;
        this.drawStatus();
    }

    /** @param {Bar} bar @param {number} level @returns {number} how many levels there are */
    drawTree(bar, level) {
        const scale = this.zoomed.length || 1;
        let levels = level + 1;

        this.drawBar(bar, level, (bar.start - this.zoomed.start) / scale,
                     bar === this.zoomed ? 1 : bar.length / scale);
        if (!bar.isGroup || bar === this.zoomed)
            for (const child of this.grouped(bar))
                levels = Math.max(levels, this.drawTree(child, level + 1));
        return levels;
    }

    /** Its children, with each run of narrow ones as a group. @param {Bar} bar */
    grouped(bar) {
        /** @type {Bar[][]} */
        const runs = [];
        const isNarrow = (/** @type {Bar} */ child) => child.length <= this.narrow;

        for (const child of bar.children) {
            const run = runs.at(-1) ?? [], last = run.at(-1);

            if (last && isNarrow(last) && isNarrow(child) &&
                child.start - last.start - last.length <= this.narrow &&
                child.start - run[0].start <= this.zoomed.length * WIDEST_GROUP)
                run.push(child);
            else
                runs.push([child]);
        }
        return runs.map((run) => isNarrow(run[0]) ? groupOf(run, bar) : run[0]);
    }

    /** @param {Bar} bar @param {number} level @param {number} left @param {number} width */
    drawBar(bar, level, left, width) {
        const isLit = bar.isGroup ? barsFrom(bar).some(isMatch) : isMatch(bar);
        const classes = joined(' ', 'bar', !bar.row && 'plain', bar.merged && 'merged',
                               bar.marks && 'marked', isLit && 'match');
        const name = bar.label.slice(0, 300), marks = marksText(bar.marks);
        const room = width * this.width / CHARACTER_WIDTH - 1;
        const button =
            make('button', classes, room > 2 ? joined(' ', fittedName(name, room), marks) : '');

        button.setAttribute('aria-label', joined(' ', name, marks));
        button.tabIndex = bar === this.zoomed ? 0 : -1;
        button.style.cssText =
            `top: ${level * BAR_HEIGHT}px; left: min(${left * 100}%, 100% - 2px);` +
            `width: ${width * 100}%; --hue: ${hueOf(bar.row?.name ?? '')}`;
        button.onclick = (event) => {
            this.zoom(bar);
            // The root has no line of figures, and a finger cannot hover.
            if (bar === this.root && event.detail)
                showTip(bar, event.clientX, event.clientY);
        };
        button.onmousemove = (event) => showTip(bar, event.clientX, event.clientY);
        button.onmouseleave = button.onblur = hideTip;
        button.onkeydown = (event) => this.onKey(event, bar);
        this.drawn.set(bar, button);
        this.area.append(button);
        return button;
    }

    /** @param {KeyboardEvent} event @param {Bar} bar */
    onKey(event, bar) {
        const siblings = bar.isGroup ? [] : bar.parent?.children ?? [];
        /** @type {Record<string, Bar | undefined>} */
        const targets = {
            ArrowUp: bar.parent,
            ArrowDown: bar.children[0],
            ArrowLeft: siblings[siblings.indexOf(bar) - 1],
            ArrowRight: siblings[siblings.indexOf(bar) + 1],
        };
        const target = targets[event.key];

        if (event.altKey || event.metaKey)
            return;
        if (event.key in targets)
            event.preventDefault();
        if (target)
            this.moveTo(target);
    }

    /** @param {Bar} bar */
    moveTo(bar) {
        if (!this.drawn.has(bar))
            this.zoom(bar);

        const button = /** @type {HTMLElement} */ (this.drawn.get(bar));

        button.focus();

        const box = button.getBoundingClientRect();

        showTip(bar, box.left, box.bottom - 8);
    }
}
