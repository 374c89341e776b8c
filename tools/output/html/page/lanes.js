// Lanes of bars on one time axis. The zoom is a part of the address: FROM-TO, in nanoseconds.

/**
 * @typedef {object} Strip
 * @property {number} level from 0
 * @property {number} start
 * @property {number} length
 * @property {string} label
 * @property {string} facts all that is known of it, its name included
 * @property {string} classes
 * @property {Row} [row] if it is of one function
 * @property {string} [colour] a name to take its hue from
 */

/**
 * @typedef {object} Lane
 * @property {string} title
 * @property {string} note
 * @property {Strip[]} strips
 */

/**
 * Round times, with as many digits as tell them apart.
 * @param {number} from @param {number} to @param {number} most
 */
function ticksOf(from, to, most) {
    const power = 10 ** Math.floor(Math.log10(Math.max(1, (to - from) / most)));
    const step = power * ([1, 2, 5].find((n) => n * power * most >= to - from) ?? 10);
    const unit = Math.min(3, Math.floor(Math.log10(Math.max(1, to)) / 3));
    const digits = Math.max(0, 3 * unit - Math.floor(Math.log10(step)));
    const ticks = [];

    for (let time = Math.ceil(from / step) * step; time < to - step / 2; time += step)
        ticks.push({
            time,
            label: `${(time / 1000 ** unit).toFixed(digits)} ${['ns', 'µs', 'ms', 's'][unit]}`
        });
    return ticks;
}

class Lanes {
    /** @type {Lanes[]} */
    static all = [];

    /** @param {HTMLElement} holder @param {string} part of the address */
    constructor(holder, part) {
        this.part = part;
        this.length = 0;
        /** @type {Map<Strip, HTMLElement>} */
        this.buttons = new Map();
        /** Each level of each lane, from left to right. @type {Strip[][]} */
        this.lines = [];
        this.axis = make('div', 'ticks');
        this.area = make('div', 'one-stop');
        this.facts = make('span', 'strip-facts');
        this.way = makeButton('pill', () => this.zoomOut(), 'Zoom out');
        this.way.hidden = true;
        holder.append(this.axis, this.area, make('div', 'lanes-foot', this.facts, this.way));
        address.watch([part, 'search'], () => this.place());
        addEventListener('resize', () => this.place());
        Lanes.all.push(this);
    }

    /** @returns {boolean} whether any was zoomed */
    static zoomAllOut() {
        const zoomed = Lanes.all.filter((lanes) => !lanes.way.hidden);

        zoomed.forEach((lanes) => lanes.zoomOut());
        return zoomed.length > 0;
    }

    /** @param {Lane[]} lanes @param {number} length of the axis */
    show(lanes, length) {
        this.length = length;
        this.buttons.clear();
        this.lines = [];
        this.area.replaceChildren(...lanes.map((lane) => this.makeLane(lane)));
        this.facts.textContent =
            'Point at a bar for its figures; click or Enter zooms, arrows move.';
        this.place();
    }

    /** @param {Lane} lane */
    makeLane({title, note, strips}) {
        const levels = Math.max(0, ...strips.map((strip) => strip.level + 1));
        const lines = Array.from(
            {length: levels},
            (_, level) =>
                strips.filter((strip) => strip.level === level).sort((a, b) => a.start - b.start));
        const area = make('div', 'strips', ...lines.flat().map((strip) => this.makeStrip(strip)));

        this.lines.push(...lines);
        area.style.height = `${levels * BAR_HEIGHT}px`;
        return make('div', 'lane',
                    make('p', '', make('b', '', title), ' ', make('span', 'quiet', note)), area);
    }

    /** @param {Strip} strip */
    makeStrip(strip) {
        const zoom = () => {
            this.facts.textContent = strip.facts;
            address.set({
                [this.part]: strip.length && strip.length < this.length
                                 ? `${strip.start}-${strip.start + strip.length}`
                                 : ''
            });
        };
        const button = makeButton(`strip ${strip.classes}`, zoom);

        button.setAttribute('aria-label', strip.facts);
        button.style.top = `${strip.level * BAR_HEIGHT}px`;
        button.style.setProperty('--hue', `${hueOf(strip.colour ?? '')}`);
        button.onmouseenter = button.onfocus = () => this.facts.textContent = strip.facts;
        button.onkeydown = (event) => this.onKey(event, strip);
        this.buttons.set(strip, button);
        return button;
    }

    /** The stretch that is shown. */
    range() {
        const [from, to] = address.get(this.part).split('-').map(Number);

        return from >= 0 && to > from && to <= this.length ? [from, to] : [0, this.length || 1];
    }

    /** The buttons stay through a zoom, and so does the focus. */
    place() {
        const [from, to] = this.range();
        const share = (/** @type {number} */ time) => 100 * (time - from) / (to - from);
        const width = this.area.offsetWidth, query = searchQuery();

        for (const [strip, button] of this.buttons) {
            const left = share(Math.max(from, strip.start));
            const right = share(Math.min(to, strip.start + strip.length));
            const room = (right - left) / 100 * width / CHARACTER_WIDTH;

            button.hidden = strip.length ? right <= left : right < left;
            button.style.left = `min(${left}%, 100% - 3px)`;
            button.style.width = `${right - left}%`;
            button.textContent = room < 4    ? ''
                                 : strip.row ? fittedName(strip.label, room)
                                             : strip.label;
            button.classList.toggle('match',
                                    Boolean(query && strip.row && matchesSearch(strip.row)));
        }
        this.axis.replaceChildren(...ticksOf(from, to, Math.max(2, width / 90)).map((tick) => {
            const label = make('span', '', tick.label);

            label.style.left = `${share(tick.time)}%`;
            return label;
        }));
        this.way.hidden = to - from >= this.length;
    }

    zoomOut() {
        const hadFocus = document.activeElement === this.way;

        address.set({[this.part]: ''});
        if (hadFocus)
            [...this.buttons.values()][0]?.focus();
    }

    /** @param {Strip} strip @param {string} key @returns {Strip | undefined} */
    neighbour(strip, key) {
        const lines = this.lines.map((line) => line.filter((one) => !this.buttons.get(one)?.hidden))
                          .filter((line) => line.length);
        const at = lines.findIndex((line) => line.includes(strip));
        const distance = (/** @type {Strip} */ other) =>
            Math.max(0, other.start - strip.start, strip.start + 1 - other.start - other.length);

        if (key === 'ArrowLeft' || key === 'ArrowRight')
            return lines[at][lines[at].indexOf(strip) + (key === 'ArrowLeft' ? -1 : 1)];
        return lines[at + (key === 'ArrowUp' ? -1 : 1)]?.reduce(
            (best, other) => distance(other) < distance(best) ? other : best);
    }

    /** @param {KeyboardEvent} event @param {Strip} strip */
    onKey(event, strip) {
        if (!event.key.startsWith('Arrow') || event.altKey)
            return;
        event.preventDefault();
        event.stopPropagation();
        this.buttons.get(this.neighbour(strip, event.key) ?? strip)?.focus();
    }
}
