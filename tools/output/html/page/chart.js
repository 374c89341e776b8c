// Nested bars that zoom, for the flame graph. The zoom is a part of the address.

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
