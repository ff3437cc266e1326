"""The words that derive knows, by language, as regular expressions.

A word that is missing here costs coverage, and must never make a verdict wrong.
"""

import re
from functools import cache, lru_cache

_ENGLISH = {
    "common": r"the|an?|of|is|are|we|and|to|in|by|for|that|this|it|so|then|with|now|here|let"
    r"|every|any|all|each|on|as|be|at|or|if|from|its|our|thus|hence|since|gives|has|have|also"
    r"|\w+(ing|ly)|suppose|assume|define|write|note|recall|consider|therefore|because|but",
    "linking": "the|an?|of|is|are|we|and|to|in|by|for|that|this|these|it|with|now|as|or|from"
    "|its|into|out|both|sides?|terms?|can|be|which|finally|also|all|together|above|back",
    "algebra": r"(simplif|expand|substitut|plugg?|insert|multipl|divid|collect|cancel|factor|comput"
    r"|calculat|evaluat|differentiat|integrat|combin|equivalent|rewrit|putt?|us|tak|work)\w*|logs?",
    # The parts of a page
    "theorem": "theorem|lemma|proposition|corollary|claim",
    "proof": "proof",
    "definition": "definition",
    "remark": "remark|aside|digression",
    "assumption": "assumption|hypothesis",
    "example": "(counter)?example|exercise|problem|solution",
    "branch": r"(base |special )?case|induct\w+ (step|hypothesis)",
    # Grammar
    "and": "and|as well as",
    "or": "or|either|whether|unless",
    "not": r"not|never|no|neither|nor|without|\w+n[’']t",
    "is": "is|are|be|has|have|denotes?|as|for",
    "break": "of|with|for|to|in|on|that|which|whose|if|from|by|under|where|let|then|times|but"
    "|while|over|whereas|when|about|around|between|at",
    "every": "any|every|all|each|arbitrary|whatever",
    "some": r"(for|at|of) (some|one|a (particular|certain|fixed)|the(?= (?!first|same)))"
    r"|there (is|exists)",
    "partial": r"for (at (least|most)|exactly|even|odd|most|infinitely|some(?! (constant|fixed)))",
    "exists": "there (is|exists)(?! an? (constant|number))",
    "hedge": "typically|usually|often|sometimes|mostly|ideally|by default|defaults?|raises?",
    "chance": r"with (high |positive )?probability(?! (1\b(?!/)|one))|w\.h\.p",
    "bounded": r"between|exceed\w*|at (least|most)|(less|more|greater|larger|smaller) than"
    r"|bounded (above|below|by)|(lies?|ranges?|stays?) (in|from|within)",
    "throughout": "only|always|throughout|everywhere|(here|above) and below",
    "standing": r"throughout|in what follows|in the (following|sequel|rest)|from (here|now) on"
    r"|henceforth|hereafter|in (this|these) (section|chapter|notes?|paper)|always",
    "now": "now|instead|next|this time",
    # The frames in which a premise is sure; see prose/certainty.py
    "harmless": r"(for|in) (simplicity|(\w+ )?convenience|brevity|clarity|short|general|particular)"
    r"|in (fact|addition|turn|total|other words|what follows|the (following|sequel))|that is|i\.e"
    r"|without loss of generality|w\.?l\.?o\.?g|as (before|above|usual|follows)|it follows|there"
    r"|by (definition|assumption|construction|convention)|(such|so) that|subject to|s\.t|provided"
    "|let(['’]s)?|fix|take|consider|pick|choose|assum(e|ing)|suppos(e|ing)|require|define|denote"
    "|write( down)?|put|call|abbreviate|introduce|(diagonal|factor|reparametr)i[sz]e|decompose"
    "|apply|show|compute|recall|know|observe|remember|get|obtain|find|see|hold|implies|shown"
    "|will|shall|can|must|where|here|that|which|it|they|both|also|again|then|now|further(more)?"
    "|moreover|finally|hence|thus|therefore|so|consequently|similarly|likewise|equivalently"
    "|respectively|formally|specifically|with support (on|in)|namely|simply|throughout|always"
    "|(all )?(gradients|vectors) are columns?( vectors)?"
    r"|everywhere|(at|for|in) (every|each|any) [a-z]+(?=\s*(,|$))",
    "verb_or_noun": "set|means|first|next|following|given(?! (by|as|their))|use|note|assumption"
    "|definition",
    "we": "we|us",
    "reason": "since|because|(simplify|expand|substitut|plugg|insert|multiply|divid|collect|us|tak"
    "|differentiat|integrat|combin|rewrit|apply|resolv|solv|rearrang|complet|summ)ing",
    "article": "the|an?|its|their|our|this|these|some|two|three",
    "verb": "((is|are|be) )?(given(?! their)|defined|denoted|written|expressed|computed|calculated"
    "|obtained|described|specified|partitioned|developed|evaluated|related|parametri[sz]ed"
    r"|distributed|drawn|sampled|known|called)( (by|as|from|according to))?(?! \w+ed)"
    "|(is|are) (assumed|equal) to|to be|is|are|be|being"
    "|has|have|having|denotes|represents?|stands? for|equals?"
    "|becomes?|reads?|gives?|yields?|satisf(y|ies|ying)|obeys?|follows?|specif(y|ies|ying)|counts?"
    "|keeps|holds|acts|emits|computes|returns|predicts|outputs(?= an? | the )|draws"
    "|(max|min)imi[sz]es?",
    "of": r"of|between|up to and including|with respect to|w\.r\.t",
    "with": "with|by|as|whose",
    "place": "in|on|at|to|from|over|under|into|per|after|along|across",
    # A phrase with one of these does more than name a thing.
    "limiting": r"only|but|than|except|instead|else\w*|otherwise|while|whereas|until|unlike|before"
    "|near|above|below|beyond|during|within|inside|outside|most|few|half|almost|once"
    "|((?<=ed )|(?<=ing ))(up|down)|up to|condition(al|ed|ing)? on|given their"
    "|was|were|would|could|might|should|had|did|do|does|old|former|previous|earlier|other|naive"
    "|wrong|alternative|baselines?|(al)?though|however|afterwards",
    # A sentence with one of these may come back to the one before it.
    "back": r"it|this(?! (section|chapter|note|paper))|that(?=\W*$|[:,]| \w+ed\b)|ours"
    "|instead(?! of)|otherwise|elsewhere|afterwards|them|their",
    # And one with these may leave all that was set before it.
    "contrast": r"remaining|the rest(?! of)|other (cases?|side|half|values)|opposite|converse"
    r"|instead(?! of)|otherwise|henceforth|hereafter|from (here|now) on|no longer|any ?more",
    # Or give an earlier formula another form.
    "alter": r"(add|subtract|doubl|halv|averag|negat|flipp?|rescal|scal|replac|modif|alter|clipp?)"
    r"(es|s|ed|e|y|ies|ied)?(?= (the|an?|it|this|its|our|each|every) )|in place of|negated",
    "rescale": r"(doubl|halv|negat|averag|rescal|scal|multipl|divid)(es|ed?|y|ies|ied)"
    r"(?= (the|our|its) (?!(\w+ )?(equation|side|term|numerator|denominator|expression|inequal)))"
    r"|(doubl|halv|negat)e[sd]?(?= it\b)"
    r"|(add|includ)\w*( \w+){0,2} (decay|regulari\w+|penalty|noise|momentum)",
    # Or widen what a name may be.
    "lift": r"(for|to|with) (an? )?(general|arbitrary)|(either|any) sign|without(?! loss)|allow\w*"
    r"|relax\w*|(same|also) holds?|holds? (also|even)|even (if|for|when)|generali[sz]\w+",
    # Or give a name another law.
    "evidence": r"^\s*(after|given|under|once|having)|observ(ing|e(?! that))|truncated|tilted"
    r"|condition(al|ed|ing) on|of the (positive|negative|accepted|remaining|surviving|selected)"
    "|updated",
    # But one with these speaks of the calculation, and moves no bound.
    "working": r"(differentiat|integrat|simplif|cancel|vanish|denot)\w*",
    # To do one of these with a defined name leaves its definition alone.
    "inspecting": r"((min|max|opt)imi[sz]|differentiat|integrat|expand|simplif|evaluat|comput|bound"
    r"|calculat|rewrit|express|solv|estimat|approximat|substitut|plug|insert|plot|stud|seek|look"
    r"|want|need|wish|would|like|aim|try|refer|interpret|think|view|prove|deriv|determin|learn|us)"
    r"\w*|to|have|are|say|set|note",
    "version": "formula|version|definition|variant|draft|attempt|convention",
    # The role of a statement
    "let": "let|fix|take|consider|pick|choose",
    "suppose": r"assum\w+|suppos\w+|subject to|s\.t\.?|such that|provided|given"
    r"|constraints?|requir\w+",
    "situation": r"(let|suppose|assume|if)( that)? (the|its|their)( \w+){1,4}",
    "satisfy": r"satisf\w+",
    "where": "where|with|in which|here",
    "define": r"defin\w*|writ\w+|put|set|denot\w+|abbreviat\w+|substitut\w+|call|introduc\w+",
    "if": "if|when|whenever|in (the )?case( of| that| where)?",
    "for": "for",
    "since": "since|because|using|as",
    "instance": r"for (example|instance)|e\.g|say|special case|in particular",
    "general": "in general|general case|otherwise",
    "then": r"then|hence|thus|therefore|so|follows|shows|implies|gives|yields|becomes|obtain\w*"
    r"|we (have|get|find|see)|holds|obeys|simplif\w+|expand\w*|reads|equals",
    "solve": r"solv\w+|to (zero|0)|equat(e|ing)|rearrang\w+|(?<!we )find|isolat\w+|invert\w*ing"
    r"|(maxim|minim|optim)\w+ (is |are )?(at|attained|when)|stationary|(?<!square )roots?"
    r"|intersects?|cross(es)?(?= (at|where|when))|steady state|equilibrium|balance|fixed point"
    r"|break-even"
    r"|equali[sz]\w+|equidistant|decision boundar\w+|at (both|the threshold|th[eo]se points)"
    r"|indifferen\w+|at the (optimum|maximum|minimum)|look for|solutions|iff",
    "vanish": r"to (zero|0)|stationary|first-order condition|vanish\w*|at the (opt|max|min)imum",
    "retract": r"(drop|relax|remov|lift|abandon|without)\w* (th[ei]se?|the|that|our) (\w+ )?"
    r"(assumption|restriction|hypothes[ei]|constraint|condition|requirement)s?"
    r"|no longer (assum|hold|requir)\w*",
    "derived": r"differentiating|integrating|(minim|maxim|optim)i[sz]er|closed[- ]form|solution"
    r"|(minimi|maximi)[sz]ed (by|at)",
    "doubt": r"want|need|wrong\w*|false|not|mistake\w*|until|tempt(ed|ing)|is it true|condition\w*"
    r"|hypothes[ei]s|naive\w*|incorrect\w*|updates?|\w+n[’']t|commute|equations?(?! *[(\d\\])",
    "omit": r"drop(ping|ped)?|ignor\w+|neglect\w*|omit\w*|discard\w*|treating|stop-gradient"
    r"|(?<!add )(?<!adds )(?<!sum )(?<!sums )up to(?! and)"
    r"|straight-through|(first|second|leading).order|(for|is) (\w+ )?(small|large)|Stirling"
    r"|Taylor|lineari[sz]\w+|approximat\w+|asymptotically|constant terms?|sums? to (zero|one)"
    r"|(are|is|been) (centred|centered|standardi[sz]ed)|normali[sz]ed|only (if|when|for)",
    # What these allow differs from an identity just as a slip does: by a sign, factor or power.
    "liberty": r"(is|are) (an? )?(binary|boolean|indicators?|one-hot)|takes? the values|modulo"
    r"|in (distribution|law)|absorb\w*|up to (normali[sz]ation|a (\w+ )?factor)|tempt(ed|ing)"
    r"|is it true|is (false|wrong)|mistake\w*|incorrect\w*|contradict\w+|absurd"
    r"|detach\w*|stop-gradient|straight-through|gradient reversal|only through"
    r"|at (the|an?) (optimum|maximum|minimum)(?=,)"
    r"|((drop|omit|ignor|neglect|discard)\w*|(leav\w+|left) out)( \w+){0,3} factors?|folded into"
    r"|factor( \w+){0,4} (dropped|omitted|ignored|left out|(goes|moves) into)"
    r"|(each|every) occurrence|semiring|wraps? (a)?round|overflows?|u?int\d+",
    # "In float32," or "(in %)" sets rules of its own, and these do not.
    "manner": r"general|particular|fact|summary|short|total|turn|addition|full|detail|practice"
    r"|other words|order|terms|(the|this|that|our|an?|each|both|all|either|which|any)(?= )"
    r"|\w+ (form|notation)|nats|bits|components|symbols|words|step|equation|section|chapter",
    # What a name is
    "layer": "layers?",
    "symmetric": r"symmetric(?! (about|around))|(covariance|precision) matri\w+",
    "positive_definite": "positive[- ]definite|SPD",
    "positive_semidefinite": "positive[- ]semi-?definite|PSD",
    "invertible": "invertible|non-?singular",
    "full_column_rank": "full[- ](column[- ])?rank",
    "orthogonal": "orthogonal(?! (to|proj))",
    "diagonal": r"(?<!block )diagonal(?= matri|\s*$| and)",
    "matrix": "matri(x|ces)|Hessians?|Jacobians?",
    "vector": "vectors?|embeddings?",
    "number": r"scalars?|numbers?|reals?(?=\s*$)",
    "integer": "integers?|(whole|natural) numbers?",
    "odd": r"odd(?=\s*$| (integer|number))",
    "even": r"even(?=\s*$| (integer|number))",
    "positive": "positive{amount}|natural numbers?",
    "nonnegative": "non-?negative{amount}",
    "negative": "negative{amount}",
    "complex": "complex|imaginary|quaternions?|operators?",
    "foreign": r"(imaginary|complex) (part|number|coefficient)|elements? of a (group|ring)"
    "|permutations?(?! matri)|transpositions?",
    "function": "functions?|map(ping)?s?|networks?|schedules?",
    "random": "random|noisy|noise|drawn|sampled|correlated",
    "constant": "constants?|fixed|deterministic|non-?random",
    "density": r"densit(y|ies)|pdf|pmf|mass functions?|distributions?(?! function)|polic(y|ies)",
    "depends": r"depends? on|depending on|var(y|ies) with"
    "|(grow|change|increase|decay|decrease)s? with|functions? of|determined by",
    "independent": r"(?<!linearly )(?<!conditionally )independent(ly)?(?! variable|,? given"
    r"|,? condition)|i\.?i\.?d|ind\.",
    "varying": r"(not|never) (a )?(constant|fixed)|time-(varying|dependent)|non-?constant"
    r"|(chang|evolv|vari|var|decay|grow|drift)(es|s|y|e)? (over|in) time|trajectory",
    # A name that these describe may differ between the terms of a sum, or along an integral.
    "changing": r"[\w-]+-(dependent|varying|specific|wise)|per[- ]\w+|own|instantaneous|over time"
    r"|(decay|increas|decreas|chang|grow|shrink|anneal|halv|adapt|accelerat|heteros[ck]edast)\w*"
    r"|schedul\w+|(at|after|in) (each|every) \w+|estimat(e|or)|cent(re|er|roid)",
    "steady": r"use|small|large|overall|global|common|shared|same|total|true|precision|bias|slope"
    r"|intercept|offset|factor|scale|discount|regulari\w+|hyperparameters?",
    "unnormalised": "un-?normali[sz]ed",
    "normaliser": r"normali[sz](ing|ation) (constant|factor|term)|normali[sz]er|partition function",
    "statistic": r"(batch|sample|empirical|layer|running) (mean|average|variance|statistics?)",
    "convex": "convex(?! (set|hull|combination|conjugate|cone))",
    "strongly_convex": "strongly convex",
    "lipschitz": "smooth",
    "optimal": r"(minim|maxim|optim)(i[sz]er|um|al)|(stationary|critical) point",
    "unrestricted": r"not (necessarily|assumed)|need not be|possibly non(?=-)",
    "one_hot": "one-hot",
    "shares": "probability vectors?",
    "values": r"takes? (only )?(the )?values( in)?",
    # A word in a description that is none of these, nor a quality, may restrict its name.
    "plain": "an?|and|of|also|both|some|given|known|unknown|strictly|real(-valued)?|square|column"
    r"|two|three|\w*-?dimensional|continuous(ly)?|discrete|smooth|differentiable|twice|finite"
    r"|(weight|parameter|input|output|feature|target|variable|sample|observation|logit|score"
    r"|coefficient|example|point|value|state|action|reward|model|step|size|rate|batch|set)s?"
    "|data(set)?|design|learning|training|latent|hidden|observed|prior|posterior|proposal|joint"
    "|probability(?= (dens|distr|mass))|variational|neural|loss|temperature|non-?zero"
    "|depends?|var(y|ies)|uniformly",
    "mean": "mean|expect(ed|ations?|ancy)( value)?",
    "variance": "(?<!inverse )variance",
    # What a customary letter is called when it has its customary meaning
    "bars": "(absolute|modul|magnitude|determinant|cardinal|size|length|norm|volume|measure)\\w*"
    "|value|Euclidean|number of (?!non|zero)\\w+",
    "product": r"(dot|inner|scalar|matrix|ordinary) (product|multiplication)|product",
    "identity": "identity|unit(?= matri)|indicator",
    "kronecker": "Kronecker|delta|indicator",
    "gamma": "gamma",
    "beta": r"beta|normali[sz]\w+",
    "entropy": r"(?<!nyi )(?<!collision )(?<!tsallis )(cross-?)?entrop(y|ies)"
    "|uncertainty|information",
    "cumulative": r"c\.?d\.?f|cumulative|distribution function|probit",
    # These speak of whatever their sentence names
    "computed": "predict(ion|s|ed)s?|outputs?|residuals?|activations?|logits?",
    "sigmoid": "sigmoid|logistic",
    "digamma": "digamma",
    "normal": "normal|Gaussian",
    "generating": "moment[- ]generating",
    "scale": "scale",
    "rate": "rate",
    "failures": r"failures|start\w* (at|from) (zero|0)|before the first",
    "trials": "trials",
    "spread": r"standard deviation|precision|parametri[sz]\w+",
    "likelihood": "likelihood",
    "posterior": "posterior|prior",
    "columns": "columns?(?! (vector|rank|space))",
    "large": "large|infinity",
    "first_order": r"first[- ]order|linear\w*",
    "second_order": "second[- ]order|quadratic",
    "slope": "gradients?|derivatives?|Hessian|Jacobian",
    "update": r"updat\w+|assign\w*|overwrit\w+",
    "otherwise": "otherwise",
    "euler": "Euler|base|exponential",
    "energy": "energy|error function",
    "spectral": "eigen(value|vector|pair)s?|Fourier|poles?",
    "unbiased": "unbiased|corrected",
    "average": "mean|average",
    "by_mean": r"((with|has|of)( an?)?|(is|be) (the|its)) (mean|average|expect\w+)(?!( value)? of)"
    "|(with|has) an? (mean|average)",
    # And these, of all that follows in their section
    "finite": r"(expectations|moments|integrals) (are |to be |being )?finite|finite moments",
    "densities": "densities are (strictly )?positive|(all|both) [^.]*positive densities",
    "bits": "in bits",
    "nats": "in nats",
    # Notation that a page may use in a way of its own
    "base": r"log\w*[^.]{0,50}\bbase[-\s$]+(2|two|10|ten)|base[-\s$]+(2|two|10|ten)[\s$]+log\w*"
    r"|(binary|decimal|common) logarithms?|log\w* (is|are) (binary|decimal)",
    "parameters": r"(second (argument|parameter)|parametri[sz]ed)[^.$]{0,40}"
    r"(precision|standard dev)\w*",
    "summation": r"Einstein|repeated ind\w+|summation convention",
    "arithmetic": r"(arithmetic|(all|every) (operation|addition|multiplication)s?) (\w+ )?(is|are) "
    r"(?!(\w+ ){0,2}(element|entry|component|point)-?wise|exact)\w+( \w+)?"
    r"|(float\w*|fp\d+|floating-point) arithmetic"
    r"|XOR|(taken|done|computed|work(ing)?) mod(ulo)?|(in|over) (the|a) (finite field|semiring)",
    "degrees": "degrees(?! of)",
    "rows": "(are|as|use|using) row vectors|row[- ]vector convention",
    "iterate": r"compos(e|ed|ing|itions?)|iterates?(?= of)|(?<=-)fold|\\circ|appl\w+ (\w+ )?twice",
    "entrywise": r"(powers?|squares?)( \w+){0,5} ((element|entry|component)-?wise|each entry)"
    r"|(element|entry|component|point)-?wise (powers?|squares?)",
    "convolution": r"convol\w+|cross-correlation",
    "inner_product": r"(weighted|Hilbert|RKHS|Fisher|Riemannian|kernel)[^.]{0,30}inner product"
    r"|inner product[^.]{0,30}(induced|weighted|Hilbert)",
    "norm": r"(any|arbitrary|general|some) norm|(denotes?|cdot|all norms|throughout)[^.]{0,50}"
    r"((ell|L)[_^{]*(1|p|\\infty)|dual|operator|spectral|nuclear|max|Mahalanobis)[-}$\s]+norms?",
    "dependent": r"Markov|(?<!in)dependent|(auto)?correlated|autoregressive",
    "mixing": r"softmax|normali[sz]\w+|attention|convolution\w*|pooling",
    "directly": r"directly|explicitly",
    "truncation": r"(integer|floor) division|round\w* (down|up)|truncat\w+",
    "binary": r"(zero|0|pass|true|yes)\W+or\W+(one|1|fail|false|no)"
    r"|binary (\w+s|mask|label|reward)",
    "alike": r"equal(ly)?(?! to)|the same|identical(?!ly)|tied|shared?|balanced|fair|symmetr\w+",
    "tied": "tied|tying",
    "generic": "from line to line|(generic|universal|absolute) constants?",
    "centred": r"cent(re|er)(e?d|ing)?(?= the| our| each| data)|cent(re|er)(e?d|ing)(?=[,.])"
    r"|standardi[sz]\w+|whiten\w+",
}
QUALITIES = (
    "symmetric positive_definite positive_semidefinite invertible full_column_rank orthogonal"
    " diagonal matrix vector number integer odd even positive nonnegative negative complex function"
    " random constant density unnormalised normaliser statistic one_hot shares convex"
)
_AMOUNT = r"(?=\s*$| (and|real|number|integer|constant|scalar|parameter|random|densit|prob|weight))"

_OTHERS = {
    "theorem": "Satz|Korollar|Behauptung|Théorème|Lemme|Teorema|Теорема|Лемма|Утверждение"
    "|定理|引理|命题|推论|補題|命題",
    "proof": "Beweis|Preuve|Démonstration|Demostración|Доказательство|证明|証明",
    "definition": "Définition|Definición|Определение|定义|定義",
    "remark": "Bemerkung|Remarque|Замечание",
    "example": "Beispiel|Aufgabe|Exemple|Exercice|Ejemplo|Ejercicio|Пример|Задача|例题|例題|例",
    "branch": "Fall|Induktionsanfang|Induktionsschritt|Cas|Caso|Случай|情形|情况",
    "and": "und|et|y|и|和|且|与|と",
    "or": "oder|ou|или|或|または",
    "not": "nicht|keine?|pas|non|не|不|非|未|ない",
    "is": "ist|sind|est|sont|es|son|是|为|を|は",
    "every": "jede[nrs]?|alle|beliebige?n?|toute?s?|todo|cada|любо\\w+|всех|任意|所有",
    "we": "wir|nous|мы|我们",
    "harmless": "man|dass|nun|sowie|daher|somit|setzen?|schreiben?|betrachten?|nehmen|hier"
    "|on(?= (a|pose|note|définit|suppose) )|que?|pose"
    "|définit|définissons|considérons|tel(le)?s?|ici"
    "|ainsi|entonces|tal(es)?|consideremos|tenemos|aquí|что|рассмотрим|определим|имеем|здесь|так\\w*"
    "|考虑|下面|以下|那么|并且|以及|即|有|とする|とおく|と置く|とし|すると|である|です|なる",
    "article": "de[rnms]|die|das|eine?[nrms]?|les?|la|l|une?|el|los|las|una|一个",
    "verb": r"(ist |sind )?(gegeben|definiert)( durch| als)?|bezeichnet?|hat|lautet"
    r"|(est |sont )?(donnée?s?|définie?s?) par|désigne|vaut|dad[ao] por|tiene|равн[аоы]|равен"
    r"|есть|это|называется|обозначает|表示|等于|服从|定义为|记为",
    "is_a": "[—–](?= [а-я])|是|为",  # in languages without articles
    "of": "von|de|du|d|del|的|の",
    "with": "durch|als|par|con|por|через",
    "place": "auf|im|über|sur|dans|en|sobre|на|в|из",
    "limiting": "nur|aber|sonst|außer|seulement|mais|sinon|sauf|solo|pero|salvo"
    "|только|но|иначе|кроме|仅|只|但|否则|除|时|旧|原|以前|之前|のみ|場合",
    "back": "dies|cela|esto|это",
    "now": "nun|jetzt|maintenant|ahora|теперь|现在",
    "let": "sei|seien|soit|soient|sean?|пусть|设|令",
    "suppose": "angenommen|supposons|supongamos|предположим|假设|假定|满足|使得",
    "where": "wobei|mit|où|avec|donde|где|其中|这里|ここで|ただし",
    "define": "definiere\\w*|posons|notons|definimos|обозначим|положим|记|定义|定義",
    "if": "wenn|falls|si|если|при|若|如果|当",
    "for": "für|pour|para|для|对于",
    "since": "weil|da|car|porque|поскольку|因为",
    "instance": "zum Beispiel|par exemple|por ejemplo|например|例如|比如|例えば",
    "then": "dann|also|folgt|gilt|erhalten|alors|donc|entonces|тогда|поэтому|получаем|получим"
    "|则|于是|所以|因此|得到|可得|よって|したがって",
    "solve": "löse\\w*|Gleichung\\w*|résol\\w+|équation|resolv\\w+|ecuación|реши\\w+|уравнени\\w+"
    "|解|方程",
    "vanish": "null setzen|gleich null|à zéro|a cero|к нулю|为零|为 ?0|ゼロ",
    "symmetric": "symmetrische?n?|symétrique|simétrica|симметричн\\w+|对称|対称",
    "positive_definite": "positiv definit|définie positive|(?<!半)正定",
    "positive_semidefinite": "半正定",
    "invertible": "invertierbar|inversible|обратим\\w+|可逆",
    "matrix": "Matrizen|matrice|matriz|матриц\\w+|矩阵|行列",
    "vector": "Vektor\\w*|vecteurs?|vectores|вектор\\w*|向量|ベクトル",
    "integer": "整数",
    "positive": "为正",
    "complex": "komplexe?|complexe|комплексн\\w+|复数|複素",
    "function": "[\\w-]*Funktion|fonction|función|функци\\w+|函数|関数",
    "random": "Zufalls\\w+|aléatoires?|aleatorias?|случайн\\w+|随机|確率変数",
    "constant": "Konstanten?|constantes?|констант\\w+|常数|定数",
    "density": "Dichte|densité|densidad|плотност\\w+|密度|分布",
    "depends": "hängt von|dépend de|depende de|зависит от|依赖于",
    "independent": "unabhängig|indépendante?s|independientes|независимы\\w*|独立",
    "base": r"Basis \W?(2|10)|основанию \W?(2|10)|以\W*(2|10)\W*为底",
    "degrees": "Grad|degrés|grados|градус\\w*",
    "rows": r"Zeilenvektor\w*|vecteurs? lignes?|行向量|行ベクトル",
    "convolution": r"Faltung|св[её]ртк\w+|卷积|畳み込み",
    "identity": r"Einheits\w+|Identit\w+|identidad|единичн\w+|单位|単位",
    "kronecker": r"Кронекера|克罗内克|クロネッカー",
    "gamma": r"Gamma\w+|гамма|伽马|ガンマ",
    "beta": r"Beta\w+|b[êé]ta|бета|贝塔|ベータ",
    "entropy": r"\w*entropie|entropía|энтропи\w+|熵|エントロピー",
    "cumulative": r"Verteilungsfunktion|répartition|функция распределения|分布函数|分布関数",
    "computed": r"Ausgabe|Vorhersage|sortie|prédiction|выход\w*|предсказани\w+|输出|预测|出力",
    "sigmoid": "сигмоид\\w*|シグモイド",
}
# Chinese and Japanese set no spaces, so only a letter of an alphabet carries a word on.
_LETTER = r"[A-Za-zÀ-ÿА-яё]"


@cache
def pattern(*meanings: str) -> str:
    """Matches a whole word or phrase with one of these meanings, in any language."""
    found = "|".join(
        table[one] for one in meanings for table in (_ENGLISH, _OTHERS) if one in table
    )
    found = found.replace("{amount}", _AMOUNT)
    return rf"(?:(?<!{_LETTER})(?<![A-Za-z]-)(?:{found})(?!{_LETTER}))"


@cache
def _compiled(template: str) -> re.Pattern[str]:
    filled = re.sub(r"<([a-z_ ]+)>", lambda found: pattern(*found[1].split()), template)
    return re.compile(filled, re.IGNORECASE)


@lru_cache(maxsize=1 << 16)
def find(template: str, text: str) -> re.Match[str] | None:
    """Search by a regular expression in which `<let where>` is a word with either meaning."""
    return _compiled(template).search(text) if text or "$" in template else None


def split(template: str, text: str) -> list[str]:
    return _compiled(template).sub("\0", text).split("\0")


def has_words_beside(known: str, text: str) -> bool:
    return bool(re.search(r"[^\W\d]{2}", "".join(split(known, text))))


def scan(classes: tuple[tuple[str, str], ...], text: str) -> str:
    """The letters for each word or phrase: those of the first class whose template it matches."""
    template = "|".join(f"(?P<c{place}>{one})" for place, (_, one) in enumerate(classes))
    found = (str(word.lastgroup) for word in _compiled(template).finditer(text))
    return "".join(classes[int(name[1:])][0] for name in found)
