// page.js PAGE.html STATEMENTS [firefox]: opens an HTML export in Chromium and runs the statements,
// which have Playwright's `page`, and `show`. It fails if the page complains, or asks for anything
// but itself. In Firefox, `page` has only what firefox.js gives it, and selectors are plain CSS.
const {pathToFileURL} = require('url');

const [file, statements, browser] = process.argv.slice(2);
const url = pathToFileURL(file).href;
const AsyncFunction = (async () => {}).constructor;
const options = {
    viewport: {width: 1100, height: 700}
};

async function run(page, complaints, readAll) {
    // Prints a line for each visible element: its text, or what `read` gives.
    const show = async (selector, read = (element) => element.innerText) => {
        for (const text of await readAll(selector, read))
            console.log(`${text}`.replace(/\s+/g, ' ').trim());
    };

    await page.goto(url);
    if (!complaints.length)
        await new AsyncFunction('page', 'show', statements)(page, show);
}

function runInChromium(page, complaints) {
    page.setDefaultTimeout(60000);
    page.on('console', (line) => complaints.push(line.text()));
    page.on('request',
            (request) => request.url().split('#')[0] !== url && complaints.push(request.url()));
    return run(page, complaints, async (selector, read) => {
        const elements = await page.locator(selector).filter({visible: true}).all();

        return Promise.all(elements.map((element) => element.evaluate(read)));
    });
}

if (browser === 'firefox')
    require('./firefox')
        .inFirefox((page, complaints) => run(page, complaints, page.readAll), options);
else
    require('./browser').inBrowser(runInChromium, options);
