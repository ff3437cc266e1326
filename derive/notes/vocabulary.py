"""What TeX's commands and Unicode's signs are, as tokens: (kind, text)."""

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
        "varepsilon=epsilon vartheta varphi varrho=rho varsigma varpi hbar imath=i jmath=j "
        "varSigma=Sigma varGamma=Gamma varPhi=Phi varLambda=Lambda varOmega=Omega",
    ),
    **_each(
        "function",
        "log ln lg exp sin cos tan cot sec csc sinh cosh tanh coth arcsin arccos arctan det max "
        "min sup inf arg Pr dim ker argmax argmin tr Tr=tr",
    ),
    **_each("big", "sum prod int iint iiint oint lim liminf limsup nabla partial bigcup bigcap"),
    **_each("big", "bigwedge bigvee neg lnot=neg"),
    **_each(
        "mark",
        "infty dots ldots=dots cdots=dots vdots=dots ddots=dots dotsc=dots dotsb=dots top "
        "intercal=top bullet star=* prime dagger emptyset varnothing=emptyset _",
    ),
    **_each(
        "operator",
        "cdot cdotp=cdot times div=/ odot otimes circ cap cup setminus backslash=setminus "
        "wedge land=wedge vee lor=vee oplus oslash bmod",
    ),
    **_each("sign", "pm mp"),
    **_each(
        "accent",
        "hat widehat=hat bar overline=bar tilde widetilde=tilde vec dot ddot check breve underline",
    ),
    **_each(
        "style",
        "mathbb Bbb=mathbb mathds=mathbb mathbbm=mathbb mathcal mathscr=mathcal mathfrak mathbf "
        "boldsymbol=mathbf bm=mathbf pmb=mathbf bold=mathbf",
    ),
    **_each("fraction", "frac dfrac tfrac cfrac nicefrac sfrac"),
    **_each("binomial", "binom dbinom tbinom"),
    **_each("infix", "choose over"),
    **_each("root", "sqrt"),
    **_each(
        "relation",
        "approx simeq=approx cong=approx propto sim in notin to rightarrow=to longrightarrow=to "
        "downarrow uparrow mapsto leftarrow gets=leftarrow equiv subset subseteq supset perp succ "
        "succeq prec preceq ll gg lesssim gtrsim",
    ),
    **_all("relation", "=", "= =="),
    **_all("relation", "<", r"< \lt"),
    **_all("relation", ">", r"> \gt"),
    **_all("relation", "<=", r"<= \le \leq \leqslant \leqq"),
    **_all("relation", ">=", r">= \ge \geq \geqslant \geqq"),
    **_all("relation", "!=", r"\ne \neq"),
    **_all("relation", ":=", r":= \coloneqq \coloneq \triangleq \doteq"),
    **_all("relation", "=:", r"=: \eqqcolon"),
    **_all("text", "=>", r"\Rightarrow \implies \Longrightarrow \therefore"),
    **_all("text", "<=>", r"\Leftrightarrow \iff \Longleftrightarrow"),
    **_all("text", "for all", r"\forall"),
    **_all("text", "for some", r"\exists"),
    **_all("text", "because", r"\because \Leftarrow"),
    **_all("gap", "", r"\quad \qquad"),
    **_all("row", "", r"\\ \cr \newline"),
    **_all("bar", "|", r"| \vert"),
    **_all("bar", "‖", r"\| \Vert"),
    **_all("comma", "|", r"\mid"),
    **_all("comma", "‖", r"\parallel"),
    **_all("comma", ":", r": \colon"),
    **_all("star", "*", r"* \ast"),
    **_all("mark", "dots", "..."),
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
IGNORED = frozenset(
    {f"\\{size}{side}" for size in ("big", "Big", "bigg", "Bigg") for side in ("", *"lrm")}
    | _each(
        "",
        ", ; : ! > / displaystyle textstyle scriptstyle limits nolimits nonumber notag allowbreak "
        "thinspace enspace space strut mathstrut hline qedhere displaybreak small large protect "
        "square blacksquare qed hfill",
    ).keys()
    | {"~"}
)

_COMMANDS = (
    "≤le ⩽le ≥ge ⩾ge ≠ne ≈approx ≡equiv ∝propto ∼sim ∈in ∉notin →to ⇒implies ⟹implies ⇔iff ×times "
    "÷div ±pm ∓mp ∞infty ∑sum ∏prod ∫int ∇nabla ∂partial √sqrt ⟨langle ⟩rangle ⊤top ⊙odot ⊗otimes "
    "∘circ ∀forall ⊂subset ⊆subseteq ⊥perp ⌊lfloor ⌋rfloor ⌈lceil ⌉rceil ℓell ≜triangleq ≻succ "
    "⪰succeq ∩cap ∪cup"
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
COMBINING = {"\u0302": "hat", "\u0303": "tilde", "\u0304": "bar", "\u0305": "bar", "\u0307": "dot"}


def tex_for(sign: str) -> str | None:
    """The TeX that a character outside ASCII stands for."""
    if sign in _UNICODE:
        return _UNICODE[sign]
    plain, name = unicodedata.normalize("NFKD", sign), unicodedata.name(sign, "")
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
