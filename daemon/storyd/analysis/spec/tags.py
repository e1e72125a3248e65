"""The HTML and SVG elements that a spec may use."""


def _names(text: str) -> frozenset[str]:
    return frozenset(text.split())


VOID_TAGS = _names("br col hr img input source track wbr")
HTML_TAGS = VOID_TAGS | _names("""
    a abbr address article aside audio b bdi bdo blockquote button caption cite code colgroup data datalist dd del
    details dfn dialog div dl dt em fieldset figcaption figure footer form h1 h2 h3 h4 h5 h6 header hgroup i ins kbd
    label legend li main mark menu meter nav ol optgroup option output p picture pre progress q rp rt ruby s samp search
    section select small span strong sub summary sup table tbody td textarea tfoot th thead time tr u ul var video
""")
SVG_TAGS = _names("svg g circle ellipse line path polygon polyline rect text tspan")
ALLOWED_TAGS = HTML_TAGS | SVG_TAGS

# In lower case, as an HTML parser gives them.
SKETCH_TAGS = ALLOWED_TAGS | _names("clippath defs desc lineargradient marker mask pattern radialgradient stop title")

# The other elements that browsers know. Most can run code, load something or change the whole document.
REFUSED_TAGS = _names("""
    animate animatemotion animatetransform applet area base basefont bgsound body canvas embed feimage fencedframe
    foreignobject frame frameset head html iframe image keygen link map marquee math meta noembed noframes noscript
    object param plaintext portal script set slot style template title use webview xmp
""")

SKETCH_ATTRIBUTES = _names("""
    abbr align alt autocomplete border cellpadding cellspacing checked class cols colspan controls datetime dir disabled
    for headers height hidden high href id inputmode label lang list loading low max maxlength min minlength multiple
    name open optimum pattern placeholder poster readonly rel required reversed role rows rowspan scope selected size
    sizes span src srcset start step style tabindex title type valign value width wrap
    clip-path clip-rule color cx cy d dominant-baseline dx dy fill fill-opacity fill-rule focusable font-family
    font-size font-style font-weight fx fy gradienttransform gradientunits marker-end marker-mid marker-start
    markerheight markerwidth mask offset opacity orient patterntransform patternunits points preserveaspectratio r refx
    refy rx ry stop-color stop-opacity stroke stroke-dasharray stroke-dashoffset stroke-linecap stroke-linejoin
    stroke-miterlimit stroke-opacity stroke-width text-anchor transform vector-effect version viewbox x x1 x2 xmlns
    y y1 y2
""")
