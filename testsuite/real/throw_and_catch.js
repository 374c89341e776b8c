// 300 rounds, each of one visit and one JSON.parse. Every third parse throws, and Duktape's longjmp
// skips the exits of both. The other 200 rounds go on to JSON.stringify.
var total = 0, caught = 0, last;

for (var round = 0; round < 300; round++) {
    var text = round % 3 === 2 ? '{"n": [1, oops' : '{"n": [1, ' + round + ']}';
    try {
        var value = visit(function() {
            return JSON.parse(text);
        });
        total += value.n[1];
        last = JSON.stringify(value);
    } catch (error) {
        caught += error.name === 'SyntaxError';
    }
}
print('total ' + total + ', caught ' + caught + ', last ' + last);
