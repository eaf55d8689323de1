// Finding and making elements. Text from a project only ever becomes text nodes and properties.

/**
 * @template {Element} Kind
 * @param {string} id
 * @param {new () => Kind} kind
 */
export function find(id, kind) {
    const element = document.getElementById(id);
    if (!(element instanceof kind))
        throw new Error(`The page has no ${kind.name} named ${id}.`);
    return element;
}

/** @param {string} id */
export function byId(id) {
    return find(id, HTMLElement);
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {(Node | string)[]} children
 */
export function make(tag, properties = {}, ...children) {
    const element = document.createElement(tag);
    Object.assign(element, properties);
    element.append(...children);
    return element;
}

/** @param {string} name of a symbol in page.html */
export function icon(name) {
    const namespace = "http://www.w3.org/2000/svg";
    const image = document.createElementNS(namespace, "svg");
    image.appendChild(document.createElementNS(namespace, "use")).setAttribute("href", `#${name}`);
    image.ariaHidden = "true";
    return image;
}

/**
 * Leaves the page alone if nothing changes, since the live panels call this 30 times a second.
 * @param {Node} node
 * @param {string} text
 */
export function setText(node, text) {
    if (node.textContent !== text)
        node.textContent = text;
}

/**
 * Makes `parent` hold `count` children, keeping those it has.
 * @param {HTMLElement} parent
 * @param {number} count
 * @param {() => HTMLElement} makeChild
 */
export function keepChildren(parent, count, makeChild) {
    while (parent.children.length > count)
        parent.lastElementChild?.remove();
    while (parent.children.length < count)
        parent.append(makeChild());
    return /** @type {HTMLElement[]} */ ([...parent.children]);
}

/**
 * One of a group of radio buttons that look like a switch.
 * @param {string} group
 * @param {string} text
 * @param {Partial<HTMLInputElement>} properties
 */
export function choice(group, text, properties) {
    const input = make("input", { type: "radio", name: group, ...properties });
    return make("label", {}, input, make("span", {}, text));
}

/**
 * Shows a slider's value, and lets a double click return it to its default.
 * @param {HTMLInputElement} slider
 * @param {HTMLElement} readout
 * @param {(value: number) => string} describe
 * @param {(value: number) => void} onChange
 * @returns {(value: number) => void} moves the slider without a call to `onChange`
 */
export function wireSlider(slider, readout, describe, onChange) {
    const show = (/** @type {number} */ value) => {
        slider.valueAsNumber = value;
        slider.ariaValueText = readout.textContent = describe(value);
    };
    const change = (/** @type {number} */ value) => {
        show(value);
        onChange(value);
    };
    slider.oninput = () => change(slider.valueAsNumber);
    slider.ondblclick = () => change(Number(slider.defaultValue));
    show(slider.valueAsNumber);
    return show;
}

/**
 * @param {string} name
 * @param {Blob} contents
 */
export function saveFile(name, contents) {
    const href = URL.createObjectURL(contents);
    make("a", { href, download: name }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60000);
}
