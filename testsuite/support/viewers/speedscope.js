// speedscope.js TRACE.json [SCREENSHOT.png]: opens it in speedscope, in Chromium, and prints the
// rows of each thread's Sandwich view as shown: thread, function, total and self, between tabs.
const {pathToFileURL} = require('url');
const {inBrowser} = require('./browser');

const [trace, screenshot] = process.argv.slice(2);
// Chromium's remarks on graphics.
const HARMLESS = /WebGL|GL Driver/;

async function printRows(page, thread) {
    const rows = page.locator('tr:has(td:has-text("%")):visible');

    await page.keyboard.press('3');
    await rows.first().waitFor();
    for (const row of await rows.all()) {
        const [total, self, name] = await row.locator('td').allInnerTexts();
        console.log([thread, name.trim(), total.split(' ')[0], self.split(' ')[0]].join('\t'));
    }
}

async function show(page, complaints) {
    // speedscope repairs events that do not nest, and says so only here.
    page.on('console', (line) => ['warning', 'error'].includes(line.type()) &&
                                 !HARMLESS.test(line.text()) && complaints.push(line.text()));
    await page.goto(pathToFileURL(require.resolve('speedscope/dist/release/index.html')).href);
    await page.setInputFiles('#file', trace);
    await page.getByText('Time Order').waitFor();
    if (screenshot)
        await page.screenshot({path: screenshot});

    const threads = Number((await page.innerText('body')).match(/\(\d+\/(\d+)\)/)?.[1] ?? 1);

    for (let thread = 1; thread <= threads; thread++) {
        if (threads > 1)
            await page.getByText(`(${thread}/${threads})`).waitFor();
        await printRows(page, thread);
        await page.keyboard.press('n');
    }
}

inBrowser(show, {args: ['--enable-unsafe-swiftshader']});
