// What the bars of the flame graph and the strips of timelines have in common.

const BAR_HEIGHT = 22;

/** About how many pixels a character of a label takes. */
const CHARACTER_WIDTH = 7;

/** Not yellow, which is for matches. @param {string} name */
function hueOf(name) {
    return (80 + hashOf(name) % 310) % 360;
}
