"""What TeX's commands and Unicode's signs are, as tokens: (kind, text)."""

import re
import unicodedata


def _each(kind: str, names: str) -> dict[str, tuple[str, str]]:
    """From "a b=c": the command a is itself, and b is a spelling of c."""
    pairs = (name.partition("=") for name in names.split())
    return {f"\\{spelling}": (kind, meaning or spelling) for spelling, _, meaning in pairs}


def _all(kind: str, text: str, spellings: str) -> dict[str, tuple[str, str]]:
    return dict.fromkeys(spellings.split(), (kind, text))


TOKENS: dict[str, tuple[str, str]] = {
    **_each(
        "letter",
        "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau "
        "upsilon phi chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega ell "
        "varepsilon vartheta varphi varrho varsigma varpi varkappa digamma hbar imath=i jmath=j "
        "varGamma varDelta varTheta varLambda varXi varPi varSigma varUpsilon varPhi varPsi "
        "varOmega aleph beth wp omicron=o",
    ),
    **_each(
        "function",
        "log ln lg exp sin cos tan cot sec csc sinh cosh tanh coth arcsin arccos arctan det max "
        "min sup inf arg Pr dim ker argmax argmin tr Tr=tr gcd deg hom",
    ),
    **_each("big", "sum prod int iint iiint oint lim liminf limsup nabla partial bigcup bigcap"),
    **_each("big", "bigwedge bigvee neg lnot=neg intop=int smallint=int ointop=oint iiiint coprod"),
    **_each(
        "big", "bigoplus bigotimes bigodot bigsqcup biguplus varliminf=liminf varlimsup=limsup"
    ),
    **_each("word", "Re Im"),
    **_each(
        "mark",
        "infty dots ldots=dots cdots=dots vdots=dots ddots=dots dotsc=dots dotsb=dots top "
        "intercal=top bullet star=* dagger dag=dagger ddagger emptyset varnothing=emptyset _ # "
        "hdots=dots dotsm=dots dotsi=dots dotso=dots triangle bigtriangleup=triangle sharp flat "
        "angle complement",
    ),
    **_each(
        "operator",
        "cdot cdotp=cdot times div=/ odot otimes circ cap cup setminus backslash=setminus "
        "wedge land=wedge vee lor=vee oplus oslash bmod ominus uplus sqcup sqcap "
        "smallsetminus=setminus centerdot=cdot diamond circledast boxtimes boxplus",
    ),
    **_each("sign", "pm mp"),
    **_each(
        "accent",
        "hat widehat=hat bar overline=bar tilde widetilde=tilde vec dot ddot check breve underline "
        "overrightarrow=vec widecheck=check dddot acute grave mathring",
    ),
    **_each(
        "style",
        "mathbb Bbb=mathbb mathds=mathbb mathbbm=mathbb mathcal mathscr mathfrak mathbf "
        "boldsymbol=mathbf bm=mathbf pmb=mathbf bold=mathbf",
    ),
    **_each("fraction", "frac dfrac tfrac cfrac nicefrac sfrac"),
    **_each("binomial", "binom dbinom tbinom"),
    **_each("infix", "choose over atop"),
    **_each("marker", "left right middle not mleft=left mright=right"),
    **_each("root", "sqrt"),
    **_each(
        "relation",
        "approx simeq=approx cong=approx propto sim in notin to rightarrow=to longrightarrow=to "
        "downarrow uparrow mapsto leftarrow gets=leftarrow equiv subset subseteq supset perp succ "
        "succeq prec preceq ll gg lesssim gtrsim preccurlyeq=preceq succcurlyeq=succeq supseteq "
        "subsetneq supsetneq ni asymp approxeq=approx thickapprox=approx thicksim=sim bot=perp "
        "varpropto=propto longmapsto=mapsto longleftarrow=leftarrow nearrow searrow leadsto "
        "lessapprox=lesssim gtrapprox=gtrsim nleq=not ngeq=not nless=not ngtr=not nsim=not "
        "nsubseteq=not nmid=not ncong=not models vdash",
    ),
    **_all("relation", "=", "= =="),
    **_all("relation", "<", r"< \lt"),
    **_all("relation", ">", r"> \gt"),
    **_all("relation", "<=", r"<= \le \leq \leqslant \leqq"),
    **_all("relation", ">=", r">= \ge \geq \geqslant \geqq"),
    **{"<<": ("relation", "ll"), ">>": ("relation", "gg"), "->": ("relation", "to")},
    **_all("relation", "!=", r"\ne \neq"),
    **_all("relation", ":=", r":= \coloneqq \coloneq \triangleq \doteq"),
    **_all("relation", "=:", r"=: \eqqcolon"),
    **_all("text", "=>", r"=> \Downarrow \Rightarrow \implies \Longrightarrow \therefore"),
    **_all("text", "<=>", r"<=> \Leftrightarrow \iff \Longleftrightarrow \Updownarrow"),
    **_all("text", "<=>", r"\leftrightarrow \longleftrightarrow"),
    **_all("text", "s.t.", "s.t. s.t"),
    **_all("text", "for all", r"\forall"),
    **_all("text", "for some", r"\exists"),
    **_all("text", "because", r"\because \Leftarrow \Longleftarrow \impliedby"),
    **_all("gap", "", r"\quad \qquad"),
    **_all("row", "", r"\\ \cr \newline"),
    **_all("bar", "|", r"| \vert"),
    **_all("bar", "‖", r"\| \Vert \parallel"),
    **_all("comma", "|", r"\mid"),
    **_all("comma", ":", r": \colon"),
    **_all("star", "*", r"* \ast"),
    **_all("postfix", "'", r"\prime"),
    **_all("error", "arithmetic modulo a number is not read", r"\mod \pmod \pod"),
    **_all("error", "degrees are not read", r"\degree \textdegree"),
    **_all("postfix", "%", r"\%"),
    **{sign: ("open", sign) for sign in "(["},
    **{sign: ("close", sign) for sign in ")]"},
    **_each("open", "{ lbrace={ lbrack=[ langle=< lvert=| lVert=‖ lfloor=⌊ lceil=⌈"),
    **_each("close", "} rbrace=} rbrack=] rangle=> rvert=| rVert=‖ rfloor=⌋ rceil=⌉"),
    **{sign: ("sign", sign) for sign in "+-"},
    **{sign: ("comma", sign) for sign in ",;"},
    **{sign: ("postfix", sign) for sign in ("'", "!", "!!")},
    **{sign: (sign, sign) for sign in "{}^_&."},
    "/": ("operator", "/"),
}
# Two signs that print as one.
PAIRS = {(TOKENS[sign[0]], TOKENS[sign[1]]): TOKENS[sign] for sign in (":=", "=:", "<=", ">=")}
PAIRS[TOKENS[r"\perp"], TOKENS[r"\perp"]] = TOKENS[r"\perp"]
PAIRS[TOKENS[r"\mid"], TOKENS[r"\mid"]] = ("comma", "‖")
FONTS = {r"\rm": r"\mathrm", r"\sf": r"\mathrm", r"\tt": r"\mathrm", r"\it": r"\mathit"}
FONTS |= {r"\bf": r"\mathbf", r"\cal": r"\mathcal"}

# What a command does, and how many of its arguments are not printed as maths in the line. One that
# is `shown`, `braced` or `stacked` has one more, which is. A role in TOKENS stands for that token.
ARGUMENTS = {
    name: (role, count)
    for role, count, names in [
        ("", 1, "phantom hphantom vphantom vspace color intertext shortintertext footnote cline"),
        ("", 1, "noalign marginpar index"),
        ("", 2, "rule setlength"),
        ("shown", 0, "boxed smash mathop mathrel mathbin mathord mathopen mathclose mathpunct"),
        ("shown", 0, "mathinner mathclap mathllap mathrlap ensuremath cancel bcancel xcancel"),
        ("shown", 0, "lefteqn shoveleft shoveright bbox mathnormal vcenter"),
        ("shown", 1, "textcolor mathcolor cancelto class cssId style href"),
        ("shown", 2, "multicolumn"),
        ("braced", 0, "underbrace overbrace underbracket overbracket"),
        ("stacked", 1, "overset underset stackrel"),
        ("stack", 0, "substack"),
        ("font", 1, "mathrm mathsf mathtt mathit operatorname text textrm textsf texttt textit"),
        ("font", 1, "textbf textsc textup textnormal emph mbox hbox fbox"),
        ("font", 2, "colorbox raisebox scalebox"),
        ("label", 1, "label tag"),
        ("text", 1, "eqref ref cref Cref autoref"),
        ("begin", 1, "begin"),
        ("end", 1, "end"),
        (r"\to", 1, "xrightarrow"),
        (r"\leftarrow", 1, "xleftarrow"),
        (r"\implies", 1, "xRightarrow"),
        (r"\iff", 1, "xLeftrightarrow"),
        ("=", 1, "xlongequal"),
        (r"\dots", 1, "vdotswithin shortvdotswithin"),
    ]
    for name in names.split()
}
TABLES = re.compile(r"[a-zA-Z]*(matrix|cases)\*?|d?array|subarray|stack")
HAS_COLUMNS = re.compile(r"(d?array|subarray|x*alignat|alignedat|IEEEeqnarray(box)?)\*?")
_LENGTH = r" ?([-+]?(?:\d{1,9}(?:\.\d{0,9})?|\.\d{1,9})) ?(pt|em|ex|mu|mm|cm|in|px|bp|pc)"
_POINTS = {"em": 10, "ex": 4.3, "mu": 0.56, "mm": 2.85, "cm": 28.5, "in": 72, "pc": 12}
# A command with the star and the options that only affect its looks.
OPTIONS = re.compile(
    rf"\\\\\*?\[(?:{_LENGTH}|[-\d. ]*\\(?:jot|\w+skip\w*))\s*\]|\\\\\*"
    r"|\\(?:tag|operatorname|vspace)\*|\\(?:smash|cfrac|(?:text|math)?color|colorbox|bbox|rule"
    r"|(?:und|ov)erbracket|x[a-zA-Z]+(?:arrow|equal))(?:\s*\[[^][]*\])+"
)
POSITION = re.compile(r"\s*\[[tbclr]\]")
SPACE = re.compile(
    rf"(?:\s|~|\\[\s,;:!>/]|\\$|\\[hm]space\*?\s*\{{[^{{}}]*\}}|\\(?:m?kern|[hm]skip){_LENGTH}"
    r"|\\(?:(?:display|page|nopage|line|noline|allow|no)break|MoveEqLeft)(?:\[\d\]|(?![A-Za-z]))"
    r"|\\(?:[bB]igg?[lrm]?|(?:display|text|script|scriptscript)style|(?:no|display)?limits|nonumber"
    r"|notag|(?:neg)?(?:thin|med|thick|en|nobreak)?space|enskip|(?:math)?strut|hline|hdashline"
    r"|qed(?:here)?|tiny|small|(?:script|footnote|normal)size|[lL]arge|LARGE|[hH]uge|protect|relax"
    r"|(?:black)?square|Box|checkmark|hfill?|(?:un)?boldmath|centering|noindent|(?:begin|end)group"
    r"|allowdisplaybreaks|(?:small|med|big)skip)(?![A-Za-z]))+"
)
# What opens a remark or a condition, and so is never a name.
PROSE = re.compile(
    r"(?i:for|where|with|and|or|if|iff|as|when|otherwise|else|since|by|then|so|thus|hence|because"
    r"|using|from|therefore|(?:subject to|such that))\b|s\.t\b\.?|i\.e\.|<?=>"
)


def is_wide(space: str) -> bool:
    """Whether it comes to about a \\quad, which is enough to part two formulas."""
    lengths = (float(size) * _POINTS.get(unit, 1) for size, unit in re.findall(_LENGTH, space))
    return sum(lengths) + 3 * len(re.findall(r"~|\\[ ;:]|\\en", space)) >= 9 or "hfil" in space


def meaning_of(lexeme: str) -> tuple[str, str]:
    if lexeme in TOKENS:
        return TOKENS[lexeme]
    if lexeme.startswith(("...", r"\cdot")):
        return "mark", "dots"
    if lexeme.isalpha():
        return ("letter", lexeme) if len(lexeme) == 1 else _name(lexeme)
    is_number = lexeme[-1].isdigit() and lexeme[0] != "\\"
    if is_number or lexeme == "{,}":
        return "number", lexeme
    return "error", f"derive does not know {lexeme}"


def _name(text: str) -> tuple[str, str]:
    known = TOKENS.get(f"\\{text}", ("", ""))
    is_operator = known[0] == "function" or (text.startswith("lim") and known[0])
    return known if is_operator else ("word", text)


def upright(font: str, content: str, is_sentence: bool) -> tuple[str, str] | None:
    """The token for text in a font; of no kind if it is blank, and None if it is maths."""
    text = re.sub(r"\\[,;:! ]|~|\\q?quad", " ", content).replace(r"\_", "_").strip()
    if font == r"\operatorname" or re.fullmatch(r"arg +m(ax|in)|lim +(sup|inf)", text):
        text = text.replace(" ", "")
    is_prose = not font.startswith((r"\math", r"\operatorname"))
    if not text:
        return "", ""
    if re.fullmatch(r"[-+=,;.\d]|\d[\d.]*", text) or (font.endswith("it") and len(text) == 1):
        return None
    if is_sentence or PROSE.fullmatch(text.rstrip(",:")) or not text.isascii():
        return ("text", text) if is_prose or text.isascii() else None
    if re.fullmatch(r"[A-Za-z][A-Za-z\d.\-]*", text) or r"\_" in content:
        return TOKENS[r"\mod"] if text == "mod" else _name(text)
    return ("text", text) if is_prose or re.fullmatch(r"[A-Za-z]{2,}( +[a-z]+)+", text) else None


def doubt_about(digits: str) -> str:
    """Why digits are not read as a number."""
    if "e" in digits.lower():
        return f"`{digits}` may be a power of ten, or hold the number e"
    if "," in digits:
        return f"the comma in `{digits}` may be a decimal comma; write a point, or a space after it"
    return f"`{digits}` is not one number; is a sign missing?"


_COMMANDS = (
    "≤le ⩽le ≥ge ⩾ge ≠ne ≈approx ≡equiv ∝propto ∼sim ∈in ∉notin →to ⇒implies ⟹implies ⇔iff ×times "
    "÷div ±pm ∓mp ∞infty ∑sum ∏prod ∫int ∇nabla ∂partial ⟨langle ⟩rangle ⊤top ⊙odot ⊗otimes "
    "∘circ ∀forall ⊂subset ⊆subseteq ⊥perp ⌊lfloor ⌋rfloor ⌈lceil ⌉rceil ℓell ≜triangleq ≻succ "
    "⪰succeq ∩cap ∪cup °degree ∃exists ∅emptyset ↦mapsto ←leftarrow ⟺iff ∴therefore ≪ll ≫gg "
    "⪯preceq ≃simeq ⊕oplus ∧wedge ∨vee ¬neg †dagger εvarepsilon ϵepsilon φvarphi ϕphi ϑvartheta "
    "ϱvarrho ϖvarpi ςvarsigma ϰvarkappa ∆Delta ✓checkmark □square ∎square"
)
_UNICODE = {
    **dict.fromkeys("−–", "-"),
    **dict.fromkeys("·⋅∙", r"\cdot"),
    **dict.fromkeys("…⋯", r"\dots"),
    **dict.fromkeys("‖∥", r"\|"),
    **dict(zip("。′’∗∣≔⁄", [".", "'", "'", "*", r"\mid", ":=", "/"], strict=True)),
    **{pair[0]: f"\\{pair[1:]}" for pair in _COMMANDS.split()},
}
_STYLES = {"DOUBLE-STRUCK": "mathbb", "SCRIPT": "mathcal", "BOLD": "mathbf"}
_STYLES |= {"FRAKTUR": "mathfrak"}
COMBINING = {"\u0302": "hat", "\u0303": "tilde", "\u0304": "bar", "\u0305": "bar", "\u0307": "dot"}


def tex_for(sign: str) -> str | None:
    """The TeX that a character outside ASCII stands for."""
    if sign in _UNICODE:
        return _UNICODE[sign]
    plain, name = unicodedata.normalize("NFKD", sign), unicodedata.name(sign, "")
    if (code := unicodedata.decomposition(sign)).startswith("<font>"):
        plain = chr(int(code.split()[1], 16))  # one step only, or ϵ would become ε
    if unicodedata.category(sign) == "Cf":
        return ""
    if name.startswith("VULGAR FRACTION"):
        return r"\frac{{{}}}{{{}}}".format(*plain.split("⁄"))
    if plain != sign:
        if len(plain) == 2 and plain[1] in COMBINING:
            return rf"\{COMBINING[plain[1]]}{{{plain[0]}}}"
        style = next((style for word, style in _STYLES.items() if word in name.split()), None)
        return plain if style is None else rf"\{style}{{{plain}}}"
    if name.startswith("GREEK") and " LETTER " in name:
        letter = name.split()[-1].lower().replace("lamda", "lambda")
        return f"\\{letter.capitalize() if sign.isupper() else letter}"
    return None


def script_of(sign: str) -> str:
    """The sign of a script, for a raised or lowered character."""
    kind = unicodedata.decomposition(sign).partition(" ")[0]
    return {"<super>": "^", "<sub>": "_"}.get(kind, "")
