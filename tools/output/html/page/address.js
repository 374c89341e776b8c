// The view's state, as named parts of the address's fragment: #function=parse&search=json. A
// control only sets parts, and what is drawn only watches them, so a click, a reload and Back all
// take one path. Anyone may edit an address: a watcher falls back to its default on a value that it
// does not know.

/** @typedef {Record<string, string | number>} Parts A part that is '' is left out. */

class Address {
    constructor() {
        this.parts = new URLSearchParams(location.hash.slice(1));
        /** @type {{names: string[], action: () => void}[]} */
        this.watchers = [];
        /** The run of changes that the newest entry of the history stands for. */
        this.run = '';
        this.timer = 0;
    }

    /** @param {string} name @returns {string} '' if it is not there */
    get(name) {
        return this.parts.get(name) ?? '';
    }

    /**
     * Runs `action` when the page starts, and once for each change to any of these parts.
     * @param {string[]} names @param {() => void} action
     */
    watch(names, action) {
        this.watchers.push({names, action});
    }

    /** The fragment that `set` would go to, for a link. @param {Parts} changes */
    link(changes) {
        const parts = new URLSearchParams(this.parts);

        for (const [name, value] of Object.entries(changes))
            if (value === '')
                parts.delete(name);
            else
                parts.set(name, `${value}`);
        return `#${parts}`;
    }

    /**
     * Changes some parts, as one step that Back undoes, and runs their watchers.
     * @param {Parts} changes
     * @param {string} run changes in a row that give the same word, as typing does, are one step
     */
    set(changes, run = '') {
        const link = this.link(changes);

        if (link === this.link({}))
            return;
        if (run && run === this.run) {
            // Browsers refuse a page that changes its address too often.
            this.timer ||= setTimeout(() => this.settle(), 200);
        } else {
            this.settle();
            history.pushState(null, '', link);
        }
        this.run = run;
        this.show(link);
    }

    /** Writes the part of a run that the address does not have yet. */
    settle() {
        if (this.timer)
            history.replaceState(null, '', this.link({}));
        this.dropTimer();
    }

    dropTimer() {
        clearTimeout(this.timer);
        this.timer = 0;
    }

    /** @param {string} link */
    show(link) {
        const before = this.parts, after = this.parts = new URLSearchParams(link.slice(1));

        for (const {names, action} of this.watchers)
            if (names.some((name) => before.get(name) !== after.get(name)))
                action();
    }

    start() {
        onhashchange = () => {
            this.dropTimer();
            this.run = '';
            this.show(location.hash);
        };
        for (const {action} of this.watchers)
            action();
    }
}

const address = new Address();
