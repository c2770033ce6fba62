"""Japanese sentence templates. news.py describes their syntax."""

from random import Random

from names import JAPANESE_CAST, JAPANESE_PRONOUNS
from news import Language

FILLERS = {
    "when": "[昨日、|今週、|先日、|このほど、|]",
    "spoke": "[取材に応じた|会見を開いた|抱負を語った|コメントを出した]",
    "grew": "[観光客が多い|人口が増えている|祭りで有名だ]",
    "price": "[12|25|40|75|90]億円",
}

TEMPLATES = {
    "born now": """
        {x}は{y}で生まれた。
        {y}で生まれた{x}が{spoke}。
        {x}は{y}の出身[だ|である]。
        {y}出身の{x}が{spoke}。
        {x}は{y}に生まれた。
        {y}は{x}の故郷[だ|である]。
    """,
    "located now": """
        {x}は{y}に位置[する|している]。
        {y}に位置する{x}は{grew}。
        {x}は{y}にある。
        {y}にある{x}は{grew}。
        {x}は{y}の都市[だ|である]。
        {xs}は{y}に[ある|位置する]。
    """,
    "capital now": """
        {x}は{y}の首都[だ|である]。
        {y}の首都は{x}[だ|である]。
        {y}の首都である{x}で会議が開かれた。
        {y}は{x}に首都を置いている。
    """,
    "borders now": """
        {x}は{y}と国境を[接する|接している]。
        {x}は{y}に隣接[する|している]。
        {y}に隣接する{x}は関税を引き上げた。
        {x}は{y}の隣国[だ|である]。
        {x}は{ys}と国境を接している。
        {x}は{ys}に隣接[する|している]。
    """,
    "flows now": """
        {x}は{y}を[流れる|流れている]。
        {y}を流れる{x}が[増水した|氾濫した]。
        {x}は{y}を[通る|通っている]。
        {y}には{x}が流れている。
        {x}は{ys}を[流れる|流れている|通る]。
        {ys}を流れる{x}で水位が上がった。
    """,
    "wrote now": """
        {x}[は|が][{year}年に||]『{y}』を書いた。
        『{y}』を[書いた|執筆した]{x}が{spoke}。
        [作家の|]{x}は[{year}年に|]『{y}』を執筆した。
        {x}は『{y}』の著者[だ|である]。
        『{y}』の著者である{x}が{spoke}。
        『{y}』は{x}によって書かれた。
        {x}は{year}年に『{y}』を発表した。
        {x}は『{ys}』を[書いた|執筆した]。
    """,
    "wrote new": """
        {x}は{when}『{y}』を発表した。
        {x}が書いた『{y}』が発売された。
    """,
    "plays now": """
        {x}は[現在、||]{y}に所属[する|している]。
        {y}に所属する{x}が[決勝点を挙げた|練習に復帰した]。
        {x}は[今季、|]{y}でプレー[する|している]。
        {y}でプレーする{x}が{spoke}。
        {x}は{y}に在籍[する|している]。
        {x}は{y}の選手[だ|である]。
    """,
    "plays new": """
        {x}[は|が]{when}{y}に[移籍|加入]した。
        {y}は{when}{x}を獲得した。
    """,
    "plays past": """
        {x}は[かつて|以前、]{y}に[所属|在籍]していた。
        {y}でプレーしていた{x}が{spoke}。
        {x}は{y}の元選手だ。
    """,
    "leads now": """
        {x}は{y}の[現||]社長[だ|である]。
        {y}の社長である{x}[氏|]が{spoke}。
        {x}[氏|]は[現在、|]{y}を率いている。
        {y}を率いる{x}[氏|]が{spoke}。
        {x}は{y}の社長を務めている。
        {x}は{y}を経営している。
        {y}の{x}社長は{when}{spoke}。
    """,
    "leads new": """
        {x}[氏|]が{y}の[新|]社長に就任した。
        {x}は{y}の新社長だ。
    """,
    "leads past": """
        {y}の[前|元]社長である{x}[氏|]が{spoke}。
        {x}は{y}の[前|元]社長だ。
        {x}はかつて{y}を率いていた。
    """,
    "mayor now": """
        {x}は{y}の[現||]市長だ。
        {y}の市長の{x}[氏|]が予算案を示した。
        {x}[氏|]は{y}の市政を担っている。
        {y}の{x}市長は{when}{spoke}。
    """,
    "mayor new": """
        {x}[氏|]が{y}の市長に[当選|就任]した。
        {x}は{y}の新市長だ。
    """,
    "mayor past": """
        {y}の[前|元]市長の{x}[氏|]が{spoke}。
        {x}は{y}の[前|元]市長だ。
    """,
    "lives now": """
        {x}は[現在、|]{y}に住んでいる。
        {y}に住む{x}が{spoke}。
        {x}は{y}で暮らしている。
        {y}で暮らす{x}が{spoke}。
    """,
    "lives new": """
        {x}は{when}{y}に[移住した|引っ越した]。
    """,
    "lives past": """
        {x}は[かつて|以前、]{y}[に住んで|で暮らして]いた。
    """,
    "visited new": """
        {x}[外相||]は{when}{y}を訪れた。
        {x}[氏||]は{when}{y}を訪問した。
        {y}を[訪れた|訪問した]{x}が{spoke}。
        {x}[は|が]{when}{y}に到着した。
        {x}は{y}を[訪れ|訪問し]、貿易について協議した。
        {x}は今月、{ys}を[訪れた|訪問した]。
    """,
    "visited past": """
        {x}は{year}年に{y}を[訪れた|訪問した]。
    """,
    "beat new": """
        {x}[は|が]{when}{y}を破った。
        {x}[は|が][延長戦で|逆転で|]{y}に勝った。
        {x}は{when}{y}に勝利した。
        {y}を破った{x}は順位を上げた。
        {y}は{when}{x}に敗れた。
        {y}は[接戦の末、|]{x}に[敗れた|負けた]。
        {x}は今季、{ys}[を破った|に勝った]。
    """,
    "beat past": """
        {x}は{year}年に{y}[を破った|に勝った]。
        {y}は{year}年に{x}に敗れた。
    """,
    "acquired new": """
        {x}[は|が]{when}{y}を買収した。
        {x}は{y}を{price}で[買収した|買い取った]。
        {x}は{y}を買収したと発表した。
        {x}は{when}{y}を傘下に収めた。
        {y}[は|が]{when}{x}に買収された。
        {x}は{ys}を相次いで買収した。
    """,
    "acquired past": """
        {x}は{year}年に{y}を買収した。
        {y}は{year}年に{x}に買収された。
    """,
}


def coordinate(rng: Random, names: list[str]) -> str:
    if names[0] in JAPANESE_CAST.books:  # The template has only the outer brackets.
        return rng.choice(["』や『", "』と『"]).join(names)
    particle, ending = rng.choice([("と", ""), ("や", ""), ("や", "など")])
    return f"{names[0]}{particle}{'、'.join(names[1:])}{ending}"


JAPANESE = Language(
    JAPANESE_CAST, TEMPLATES, FILLERS, JAPANESE_PRONOUNS, coordinate, sentences=1500
)
