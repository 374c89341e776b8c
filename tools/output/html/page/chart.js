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

/** About how many pixels a character of a label takes. */
const CHARACTER_WIDTH = 7;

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

/** Not yellow, which is for matches. @param {string} name */
function hueOf(name) {
    return (80 + hashOf(name) % 310) % 360;
}

/**
 * Past the first, the labels of a zoomed axis are offsets, since three digits could not tell them
 * apart.
 * @param {number} start @param {number} length
 */
function axisLabels(start, length) {
    const offsets = [0, 1, 2, 3, 4].map((step) => timeText(length * step / 4));

    return offsets.map((offset, step) => step === 0                     ? timeText(start)
                                         : offset === offsets[step - 1] ? ''
                                         : start                        ? `+${offset}`
                                                                        : offset);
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

class Chart {
    /** @type {Map<HTMLElement, Chart>} by holder */
    static all = new Map();

    /** @type {Set<string>} */
    static watchedParts = new Set();

    /**
     * @param {HTMLElement} holder its id, if it has one, names the part of the address with the
     *     zoom
     * @param {Bar} root @param {boolean} hasAxis
     */
    constructor(holder, root, hasAxis) {
        this.root = root;
        this.holder = holder;
        this.part = holder.id;
        this.hasAxis = hasAxis;
        this.zoomed = this.addressedBar();
        this.query = '';
        this.narrow = 0;
        this.width = 0;
        this.axis = make('div', 'axis');
        this.axis.hidden = !hasAxis;
        this.area = make('div', 'bars');
        this.status = make('div', 'zoomed');
        /** @type {Map<Bar, HTMLElement>} */
        this.drawn = new Map();
        holder.replaceChildren(this.axis, make('div', 'window', this.area), this.status);
        this.enrol();
    }

    enrol() {
        const part = this.part;

        for (const holder of Chart.all.keys())
            if (!holder.isConnected)
                Chart.all.delete(holder);
        Chart.all.set(this.holder, this);
        if (part && !Chart.watchedParts.has(part))
            address.watch([part], () => Chart.all.get(byId(part))?.followAddress());
        Chart.watchedParts.add(part);
    }

    /** @returns {boolean} whether any was zoomed */
    static zoomAllOut() {
        const zoomed = [...Chart.all.values()].filter((chart) => chart.zoomed !== chart.root);

        hideTip();
        address.set(Object.fromEntries(zoomed.map((chart) => [chart.part, ''])));
        zoomed.forEach((chart) => chart.show(chart.root));
        return zoomed.length > 0;
    }

    /** Labels are fitted to a width. */
    static refitAll() {
        for (const chart of Chart.all.values())
            if (chart.width !== chart.holder.clientWidth)
                chart.redraw();
    }

    /**
     * A bar's key in the address comes from the names on its path, and so outlasts a change of
     * widths.
     * @param {Bar} bar @param {string} parentKey
     */
    keyUnder(bar, parentKey) {
        const name = bar.row ? keyOf(bar.row) : bar.label;

        return hashOf(`${parentKey} ${name} ${this.hasAxis ? bar.start : ''}`).toString(36);
    }

    /** A group has its first bar's, and how many it holds. @param {Bar} bar @returns {string} */
    barKey(bar) {
        if (bar.isGroup)
            return `${this.barKey(bar.children[0])}.${bar.children.length}`;
        return bar.parent ? this.keyUnder(bar, this.barKey(bar.parent)) : '';
    }

    /** The root, unless the address names another bar of this chart. */
    addressedBar() {
        const [wanted, count] = address.get(this.part).split('.');
        /** @type {[Bar, string][]} */
        const queue = wanted ? [[this.root, '']] : [];

        for (const [bar, key] of queue) {
            for (const [i, child] of bar.children.entries()) {
                const childKey = this.keyUnder(child, key);

                if (childKey === wanted)
                    return Number(count) >= 1
                               ? groupOf(bar.children.slice(i, i + Number(count)), bar)
                               : child;
                queue.push([child, childKey]);
            }
        }
        return this.root;
    }

    followAddress() {
        if (address.get(this.part) !== this.barKey(this.zoomed))
            this.show(this.addressedBar());
    }

    /** @param {string} query */
    search(query) {
        this.query = query;
        this.draw();
    }

    /** @param {Bar} bar */
    isMatch(bar) {
        return Boolean(this.query && bar.row && matchesSearch(bar.row));
    }

    /** @param {Bar} bar */
    zoom(bar) {
        this.show(bar);
        this.drawn.get(bar)?.focus();
        if (this.part)
            address.set({[this.part]: this.barKey(bar)});
    }

    /** @param {Bar} bar */
    show(bar) {
        if (bar === this.zoomed)
            return;
        this.zoomed = bar;
        this.redraw();
    }

    redraw() {
        const hadFocus = this.holder.contains(document.activeElement);

        this.draw();
        if (hadFocus)
            this.drawn.get(this.zoomed)?.focus({preventScroll: true});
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
        const {start, length} = this.zoomed;
        const outer = [];

        hideTip();
        this.width = this.holder.clientWidth;
        this.narrow = narrowLength(this.zoomed);
        this.drawn.clear();
        this.area.replaceChildren();
        this.area.classList.toggle('searching', this.query !== '');
        for (let bar = this.zoomed.parent; bar; bar = bar.parent)
            outer.unshift(bar);
        outer.forEach((bar, level) => this.drawBar(bar, level, 0, 1).classList.add('outer'));
        this.area.style.height = `${this.drawTree(this.zoomed, outer.length) * BAR_HEIGHT}px`;
        this.axis.replaceChildren(
            ...axisLabels(start, length).map((text) => make('span', '', text)));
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

    /** @param {Bar} bar @returns {boolean} */
    holdsMatch(bar) {
        return this.isMatch(bar) || bar.children.some((child) => this.holdsMatch(child));
    }

    /** @param {Bar} bar @param {number} level @param {number} left @param {number} width */
    drawBar(bar, level, left, width) {
        const isLit = bar.isGroup ? this.holdsMatch(bar) : this.isMatch(bar);
        const classes = joined(' ', 'bar', !bar.row && 'plain', bar.merged && 'merged',
                               bar.marks & ~TAIL_CALL && 'marked', isLit && 'match');
        const name = bar.label.slice(0, 300), marks = marksText(bar.marks);
        const room = width * (this.width || innerWidth) / CHARACTER_WIDTH - 1;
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
