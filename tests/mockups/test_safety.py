"""A spec never becomes code or a request. Each case is named for the wrong guard that it catches."""

from support.mockups import node, spec

FAR = "https://other.example/a.png"
NEAR = "https://cdn.example.com/a.png"
FIXTURES = {"link": "javascript:a()", "props": {"dangerouslySetInnerHTML": {}}, "html": "<script></script>"}


def sketch(html="", **more):
    return node("sketch", html=html, **more)


def styled(**style):
    return node("div", style=style)


REFUSED = {
    "trusts a typed prop": (node("div", dangerouslySetInnerHTML={"__html": "a"}), "unsafe-option"),
    "looks only at the top": (node("Text", extra={"a": [{"srcDoc": "a"}]}), "unsafe-option"),
    "matches one spelling": (node("Partial", srcdoc="a"), "unsafe-option"),
    "allows ref": (node("div", ref=None), "unsafe-option"),
    "allows key": (node("Button", key="a"), "unsafe-option"),
    "skips stories": (node("layout-card--basic", key="a"), "unsafe-option"),
    "skips slots": (node("Partial", node("br", slot="ref")), "unsafe-option"),
    "skips fixtures' keys": (node("Text", extra="fixture:props"), "unsafe-option"),
    "allows a custom element's handler": (node("Partial", onclick="a()", **{"is": "a-b"}), "unsafe-option"),
    "allows javascript:": (node("a", href="javascript:a()"), "unsafe-url"),
    "matches it as written": (node("a", href=" \x01JaVa\tScri\npt:a()"), "unsafe-url"),
    "knows only href": (node("Text", to="javascript: a()"), "unsafe-url"),
    "skips fixtures' values": (node("a", href="fixture:link"), "unsafe-url"),
    "allows a data: page": (node("a", href="data:text/html,a"), "unsafe-url"),
    "allows any tag": (node("script"), "unsafe-tag"),
    "allows a frame": (node("iframe"), "unsafe-tag"),
    "trusts ElementType": (node("Box", **{"as": "script"}), "unsafe-tag"),
    "trusts a string": (node("Text", **{"as": "x-widget"}), "unsafe-tag"),
    "knows only `as`": (node("Text", tag="IFRAME"), "unsafe-tag"),
    "skips nested `as`": (node("Text", extra={"slots": {"root": "object"}}), "unsafe-tag"),
    "allows a remote src": (node("img", src=FAR), "remote-url"),
    "needs a scheme": (node("img", src="//other.example/a"), "remote-url"),
    "needs forward slashes": (node("img", src="/\\other.example/a"), "remote-url"),
    "needs slashes": (node("img", src="https:other.example/a"), "remote-url"),
    "matches an origin by prefix": (node("img", src="https://cdn.example.com.other.example/a"), "remote-url"),
    "takes a user for the host": (node("img", src="https://cdn.example.com@other.example/a"), "remote-url"),
    "ignores the port": (node("img", src="https://cdn.example.com:8443/a"), "remote-url"),
    "ignores the scheme": (node("img", src="http://cdn.example.com/a"), "remote-url"),
    "reads one URL of a srcSet": (node("img", srcSet=f"{NEAR} 1x,{FAR} 2x"), "remote-url"),
    "knows only src": (node("Text", imageUrl=FAR), "remote-url"),
    "forgets the key above": (node("Text", extra={"avatar": {"url": FAR}}), "remote-url"),
    "forgets the component's name": (node("Avatar", name="A", url=FAR), "remote-url"),
    "skips styles": (styled(background=f"red url({FAR})"), "remote-url"),
    "does not decode CSS escapes": (styled(background=f"\\75 rl({FAR})"), "remote-url"),
    "knows only url()": (styled(backgroundImage=f'image-set("{FAR}" 1x)'), "remote-url"),
    "trusts a variable": (styled(backgroundImage="image-set(var(--a) 1x)"), "unsafe-css"),
    "skips SVG attributes": (node("path", fill=f"url({FAR})"), "remote-url"),
    "skips Tailwind classes": (node("div", className=f"bg-[url({FAR})]"), "remote-url"),
    "allows a script": (sketch("<ScRiPt>a()</ScRiPt>"), "unsafe-html"),
    "allows a handler": (sketch("<p/onclick=a()>"), "unsafe-html"),
    "lists what to refuse": (sketch("<meta http-equiv=refresh>"), "unsafe-html"),
    "trusts SVG": (sketch("<svg><animate/></svg>"), "unsafe-html"),
    "takes an SVG title for text": (sketch("<svg><title><img onerror=a()></title></svg>"), "unsafe-html"),
    "parses unlike a browser": (sketch('<textarea><p title="</textarea><img onerror=a()>">'), "unsafe-html"),
    "trusts a comment": (sketch("<!--><img onerror=a()>-->"), "unsafe-html"),
    "drops an unfinished tag": (sketch("<img onerror=a() "), "unsafe-html"),
    "skips a sketch's fixtures": (sketch("fixture:html"), "unsafe-html"),
    "does not decode references": (sketch('<a href="&#106;avascript&colon;a()">'), "unsafe-url"),
    "lets a sketch read the server": (sketch('<img src="/a.png">'), "unsafe-url"),
    "allows a remote image": (sketch('<img src="&#104;ttps://other.example/a">'), "remote-url"),
    "reads only the last of two attributes": (sketch(f'<img src="{FAR}" src="#a">'), "remote-url"),
    "skips the style attribute": (sketch(f'<p style="background:&#117;rl({FAR})">'), "remote-url"),
    "allows @import": (sketch(css='@\\69mport "a.css";'), "unsafe-css"),
    "skips nested rules": (sketch(css=f"@media print {{ a {{ b {{ cursor: URL({FAR}) }} }} }}"), "remote-url"),
    "lets CSS end its element": (sketch(css="/* </STYLE><p> */"), "unsafe-css"),
    "nests without end": (sketch("<div>" * 1000), "limit-exceeded"),
}

ACCEPTED = {
    "refuses a link that is only followed": node("a", href=FAR),
    "refuses a URL in text": node("Input", label=FAR, defaultValue=FAR),
    "ignores remoteOrigins": node("img", src=NEAR, alt=FAR, style={"background": "url(HTTPS://CDN.example.com:443/a)"}),
    "refuses the project's own files": node("img", src="/logo.svg", srcSet="data:image/png;base64,AAAA 2x"),
    "refuses a key in data": node("Text", extra={"key": "a", "ref": "b"}),
    "takes labels for elements": node("Text", extra={"tags": ["link", "style"], "slot": "title"}),
    "refuses every `as`": node("Box", **{"as": "section"}),
    "matches words in text": sketch("<p title='onclick=a'>javascript: url(a) &lt;script&gt;<!-- a note --></p>"),
    "refuses ordinary markup": sketch(
        '<table><tr><td class=a>1</table><a href="#a">b</a><input value=a><img src="data:image/png;base64,AAAA">'
        '<svg viewBox="0 0 1 1"><linearGradient id="g"><stop/></linearGradient><path d="M0 0" fill="url(#g)"/></svg>',
        css='@media (width > 1px) { a::after { content: "url(https://a.example)"; color: rgb(0 0 0) } }',
    ),
}


def test_what_could_run_or_load_is_refused(door):
    answer = door.write(spec(*(case for case, _ in REFUSED.values()), fixtures=FIXTURES))
    found = {name: set() for name in REFUSED}
    for issue in answer["errors"]:
        found[list(REFUSED)[int(issue["path"].split("/")[4])]].add(issue["code"])
    assert {name: found[name] for name, (_, code) in REFUSED.items() if found[name] != {code}} == {}


def test_what_is_harmless_is_not(door):
    assert door.write(spec(*ACCEPTED.values()))["errors"] == []


def test_globals_are_not_a_way_round(door):
    (error,) = door.write(spec(options={"globals": {"logo": FAR}}))["errors"]
    assert (error["code"], error["path"]) == ("remote-url", "/pages/0/options/globals/logo")


def test_export_does_not_turn_a_hand_edit_into_code(door):
    door.project.write({"mockups/draft/spec.json": spec(node("a", href="javascript:a()"))})
    answer = door("export", mockup="draft")
    assert (answer["ok"], answer["code"]) == (False, None)
    door.project.write({"mockups/draft/spec.json": spec(node("p>{a()}<p", **{"b={a()} c": 1}))})
    assert "<PAP {...{ 'b={a()} c': 1 }} />" in door("export", mockup="draft")["code"]
