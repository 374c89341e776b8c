// Nested bars that zoom, for the flame graph and the timelines.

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
 * @property {boolean} [isGroup] it stands in for its children, and is not among its parent's
 */

const BAR_HEIGHT = 22;

/** The one mark that is no cause for concern. */
const TAIL_CALL = 1 << data.marks.indexOf('tail call');

/** Bars past this many, or narrower than this, are grouped until a zoom gives them room. */
const MOST_BARS = 600;
const LEAST_SHARE = 1 / 500;

/** A wider group is split, so that zooming to it always gains room. */
const WIDEST_GROUP = 1 / 8;

/** @param {Bar} root @returns {number} bars of this length or less are grouped */
function narrowLength(root) {
    const all = [root];

    for (const bar of all)
        all.push(...bar.children);

    const lengths = Float64Array.from(all, (bar) => bar.length).sort();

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
        isGroup: true
    };
}

/** @param {string} name */
function hueOf(name) {
    let hash = 0;

    for (let i = 0; i < name.length; i++)
        hash = (hash * 31 + name.charCodeAt(i)) % 9973;
    // Not yellow, which is for matches.
    return (80 + hash * 47 % 310) % 360;
}

/** @param {Bar} bar @param {number} x @param {number} y */
function showTip(bar, x, y) {
    const tip = byId('tip');
    const name = bar.label.length > 600 ? `${bar.label.slice(0, 600)}…` : bar.label;

    tip.replaceChildren(make('b', '', name), '\n',
                        joined(' ', bar.describe(), marksText(bar.marks)));
    tip.hidden = false;
    tip.style.left = '0';
    tip.style.left = `${Math.max(0, Math.min(x + 12, innerWidth - tip.offsetWidth - 20))}px`;
    tip.style.top =
        `${y + 16 + tip.offsetHeight > innerHeight ? y - tip.offsetHeight - 26 : y + 16}px`;
}

function hideTip() {
    byId('tip').hidden = true;
}

class Chart {
    /** @param {HTMLElement} holder @param {Bar} root @param {boolean} hasAxis */
    constructor(holder, root, hasAxis) {
        this.root = root;
        this.zoomed = root;
        this.query = '';
        this.narrow = 0;
        this.axis = make('div', 'axis');
        this.axis.hidden = !hasAxis;
        this.area = make('div', 'bars');
        /** @type {Map<Bar, HTMLElement>} */
        this.drawn = new Map();
        holder.replaceChildren(this.axis, make('div', 'window', this.area));
    }

    /** @param {string} query */
    search(query) {
        this.query = query;
        this.draw();
    }

    /** @param {Bar} bar */
    isMatch(bar) {
        return Boolean(this.query && bar.row && matches(bar.row.name, this.query));
    }

    /** @param {Bar} bar */
    zoom(bar) {
        this.zoomed = bar;
        this.draw();
        this.drawn.get(bar)?.focus();
    }

    draw() {
        const {start, length} = this.zoomed;
        const outer = [];

        hideTip();
        this.narrow = narrowLength(this.zoomed);
        this.drawn.clear();
        this.area.replaceChildren();
        this.area.classList.toggle('searching', this.query !== '');
        for (let bar = this.zoomed.parent; bar; bar = bar.parent)
            outer.unshift(bar);
        outer.forEach((bar, level) => this.drawBar(bar, level, 0, 1).classList.add('outer'));
        this.area.style.height = `${this.drawTree(this.zoomed, outer.length) * BAR_HEIGHT}px`;
        this.axis.replaceChildren(...[0, 1, 2, 3, 4].map(
            (step) => make('span', '', timeText(start + length * step / 4))));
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

    /** @param {Bar} bar @returns {boolean} */
    holdsMatch(bar) {
        return this.isMatch(bar) || bar.children.some((child) => this.holdsMatch(child));
    }

    /** @param {Bar} bar @param {number} level @param {number} left @param {number} width */
    drawBar(bar, level, left, width) {
        const isLit = bar.isGroup ? this.holdsMatch(bar) : this.isMatch(bar);
        const classes = joined(' ', 'bar', !bar.row && 'plain', bar.merged && 'merged',
                               bar.marks & ~TAIL_CALL && 'marked', isLit && 'match');
        const label = joined(' ', briefName(bar.label).slice(0, 300), marksText(bar.marks));
        const button = makeButton(classes, () => this.zoom(bar), width > 0.03 ? label : '');

        button.setAttribute('aria-label', label);
        button.tabIndex = bar === this.zoomed ? 0 : -1;
        button.style.cssText =
            `top: ${level * BAR_HEIGHT}px; left: min(${left * 100}%, 100% - 2px);` +
            `width: ${width * 100}%; --hue: ${hueOf(bar.row?.name ?? '')}`;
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

        if (event.key === 'Escape')
            this.zoom(this.root);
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
