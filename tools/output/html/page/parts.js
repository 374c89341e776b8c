// Where one slow call's time went.

/** @param {Part} part */
function partRemarks([, , , marks, mostlyTracing]) {
    return remarkElements(
        [['alarm', marksText(marks)], ['quiet', mostlyTracing && '[mostly tracing]']]);
}

/** @param {SlowCall} call */
function showParts({parts, otherFunctions, total, off}) {
    const split = splitParts(hasUnclassified(total, off));
    const rows = parts.map((part) => {
        const [callee, calls, self, , , selfOff] = part, remarks = partRemarks(part);
        const name = calleeGap(callee)
                         ? nameCell(plural(otherFunctions, 'other function'), '', ...remarks)
                         : nameCell(calleeName(callee), wholeCalleeName(callee), ...remarks);

        return figuresRow('td', [
            name, countText(calls), timeText(self), shareText(self, total),
            ...split.map((state) => timeText(splitOf(self, selfOff ?? [0, 0, 0])[state]))
        ]);
    });

    byId('part-columns').replaceChildren(...figuresRow('th', [
                                             'Where the time went', 'calls', 'self time', 'share',
                                             ...split
                                         ]).children);
    byId('part-rows').replaceChildren(...rows);
}
