// page.js PAGE.html STATEMENTS: opens an HTML export in Chromium and runs the statements, which
// have Playwright's `page`, and `show`. It fails if the page complains, or asks for anything but
// itself.
const {pathToFileURL} = require('url');
const {inBrowser} = require('./browser');

const url = pathToFileURL(process.argv[2]).href;
const AsyncFunction = (async () => {}).constructor;

async function run(page, complaints) {
    // Prints a line for each visible element: its text, or what `read` gives.
    const show = async (selector, read = (element) => element.innerText) => {
        for (const element of await page.locator(selector).filter({visible: true}).all())
            console.log(`${await element.evaluate(read)}`.replace(/\s+/g, ' ').trim());
    };

    page.setDefaultTimeout(60000);
    page.on('console', (line) => complaints.push(line.text()));
    page.on('request', (request) => request.url() !== url && complaints.push(request.url()));
    await page.goto(url);
    if (!complaints.length)
        await new AsyncFunction('page', 'show', process.argv[3])(page, show);
}

inBrowser(run, {viewport: {width: 1100, height: 700}});
