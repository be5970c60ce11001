"""Small AnCora documents and lexicons, written for these tests."""

from nomint.corpus.formats import read_corpus
from nomint.denotation.task import DenotationTask
from nomint.task import Resources

# El Consejo de Ministros, de acuerdo con el plan, inició la "aprobación" de la ley.
APPROVAL = """<sentence>
<sn func="suj" arg="arg0" ne="organization"><spec><d wd="El" lem="el" postype="article"/></spec>
 <grup.nom><n wd="Consejo_de_Ministros" lem="Consejo_de_Ministros" postype="proper"
  ne="organization"/></grup.nom></sn>
<sp func="cc"><f wd="," lem=","/><prep><s wd="de_acuerdo_con" lem="de_acuerdo_con"/></prep>
 <sn><spec><d wd="el" lem="el"/></spec><grup.nom><n wd="plan" lem="plan"/></grup.nom></sn>
 <f wd="," lem=","/></sp>
<grup.verb><v wd="inició" lem="iniciar" mood="indicative" tense="past" lss="A21.transitive"/>
</grup.verb>
<sn func="cd"><spec><d wd="la" lem="el"/></spec><grup.nom><f wd='"' lem='"'/>
 <n wd="aprobación" lem="aprobación" num="s" lexicalid="noun.aprobación.2.default"/>
 <f wd='"' lem='"'/><sp func="cn" arg="arg1" tem="pat"><prep><s wd="de" lem="de"/></prep>
  <sn><spec><d wd="la" lem="el"/></spec><grup.nom><n wd="ley" lem="ley"/></grup.nom></sn></sp>
</grup.nom></sn><f wd="." lem="."/></sentence>"""

# ¿Son sus aprobaciones una venta?
QUESTION = """<sentence><f wd="¿" lem="¿"/><sn elliptic="yes" func="ci"/>
<grup.verb><v wd="Son" lem="ser" postype="semiauxiliary" mood="indicative" tense="present"/>
</grup.verb>
<sn func="suj"><spec><d wd="sus" lem="su" postype="possessive" arg="arg0"/></spec><grup.nom>
 <n wd="aprobaciones" lem="aprobación" num="p" lexicalid="noun.aprobación.1.default"/>
</grup.nom></sn>
<sn func="atr"><spec><d wd="una" lem="uno"/></spec><grup.nom><n wd="venta" lem="venta"/>
</grup.nom></sn><f wd="?" lem="?"/></sentence>"""

ENTRY = """<lexentry lemma="aprobación" type="noun">
<sense id="1" denotation="result" lexicalized="yes" lexicalizationtype="nominal"
 originlemma="aprobar" originlink="verb.aprobar.1"><frame appearsinplural="yes">
 <argument argument="arg0" thematicrole="agt"><constituent type="sp" preposition="de"/></argument>
 <specifiers><constituent type="determiner" postype="article"/></specifiers></frame></sense>
<sense id="2" denotation="event" lexicalized="no" originlemma="probar"><frame appearsinplural="no">
 <argument argument="arg1" thematicrole="pat"><constituent type="sp" preposition="de"/></argument>
 <specifiers><constituent type="determiner" postype="article"/></specifiers></frame></sense>
</lexentry>"""


def write(folder, name, text):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / name).write_text(text, encoding="utf-8")
    return folder


def document(*sentences):
    return f'<article lng="es">{"".join(sentences)}</article>'


def candidates(path, nouns=None):
    return list(DenotationTask().find_candidates(read_corpus(path, "es"), Resources(nouns=nouns)))
