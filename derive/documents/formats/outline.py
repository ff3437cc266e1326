"""Which kind of part an environment, a directive or a title names."""

import re

_NAMES = {
    "theorem": "theorem thm theo lemma lem proposition prop prp corollary cor coro claim fact "
    "conjecture cnj property criterion satz korollar théorème lemme corollaire teorema lema "
    "proposición corolario теорема лемма следствие утверждение 定理 引理 推论 命题 補題 命題",
    "proof": "proof pf ieeeproof proofof proofsketch beweis preuve démonstration demostración "
    "доказательство 证明 証明",
    "definition": "definition def defn defi dfn notation définition definición определение "
    "定义 定義",
    "assumption": "assumption asm assump hypothesis hyp axiom condition annahme hypothèse "
    "предположение 假设 仮定",
    "example": "example exm exa ex exercise exr problem question solution sol answer beispiel "
    "aufgabe lösung exemple exercice ejemplo ejercicio пример задача решение 例 例题 习题",
    "remark": "remark rem rmk observation bemerkung remarque замечание 注",
}
_KINDS = {name: kind for kind, names in _NAMES.items() for name in names.split()}


def kind_of(*titles: str) -> str:
    """That of the first title which starts with a known word; empty if none does."""
    for title in titles:
        word = re.search(r"(?<![\\\w])[^\W\d_]+", title.lower())
        if word and (kind := _KINDS.get(word[0]) or _KINDS.get(word[0].removesuffix("s"))):
            return kind
    return ""
