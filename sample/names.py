"""The invented names of the English and Japanese worlds, chosen for being parsed as names."""

from world import Cast


def names(text: str) -> list[str]:
    return [name.strip() for name in text.split(",")]


def pronouns(cast: Cast, women: list[str], she: str, he: str) -> dict[str, str]:
    """A pronoun for each person. `women` lists given names."""
    people = cast.authors + cast.players + cast.executives + cast.mayors + cast.ministers
    return {person: she if any(name in person for name in women) else he for person in people}


ENGLISH_CAST = Cast(
    authors=names("""
        Helena Marwick, Tobias Quennell, Clara Ostrander, Edmund Farrowby,
        Miriam Veldt, Julian Ashgrove
    """),
    players=names("""
        Marco Tellini, Daniel Okonde, Lucas Brevik, Oscar Lindqvar,
        Felix Adranyi, Victor Salcedano, Peter Halvorn, Andre Kessling,
        Simon Dravic, Martin Oyelund
    """),
    executives=names("""
        Laura Pennick, Robert Halloway, Diana Corvell, Thomas Wexmore,
        Susan Aldervik, Henry Stroudley, Karen Mulvane, George Tarrick,
        Clara Renwold
    """),
    mayors=names("""
        Paul Denholt, Maria Kestrin, Frank Ollivant, Judith Brandvold,
        Arthur Lemming, Nora Castellane
    """),
    ministers=names("""
        Elena Varosh, David Merriden, Laura Tollbrook, Richard Ansgrave
    """),
    books=names("""
        Winter Harbor, Glass Orchard, Salt Lantern, Cedar Crown,
        Midnight Ferry, Paper Kingdom, Velvet Compass, Desert Sonata,
        Falcon Tide, Iron Meadow, Ivory Station, Juniper Gate,
        Northern Elegy, Crimson Archive, Harvest Requiem, Cobalt Sky,
        Sparrow Island, Thistle Manor
    """),
    clubs=names("""
        Ashvale Rovers, Harlowe United, Norcliffe Rangers, Oakhurst United,
        Brackwell Athletic, Dunhollow Rangers, Larkmoor United, Colmere Rangers,
        Blackmere Rovers, Eastmarch United
    """),
    companies=names("""
        Veltrix Group, Norlund Industries, Calvora Holdings, Brennock Motors,
        Ostwick Bank, Tessaro Energy
    """),
    startups=names("""
        Quillon Systems, Marbeck Foods, Zentara Labs, Halcott Media,
        Orvane Technologies, Pellard Airlines, Drexmoor Steel, Lumetra Software,
        Corvane Logistics, Fennick Electronics, Solvane Pharmaceuticals, Tarvex Networks
    """),
    countries=names("""
        Valdoria, Kestria, Drovenia, Lorvania,
        Sarvonia, Ostrelia
    """),
    towns=names("""
        Calderburg, San Telvio, Tolvana, Kelverton,
        Halvenburg, Lisvana, Santa Verna, Tarnburg,
        Orlanville, Karsovo, Eldenburg, Brennville,
        Lorrington, Mirabad, Velmora, Zelenburg
    """),
    rivers=names("""
        Arlen River, Tessel River, Morvane River, Selka River,
        Orvin River
    """),
)
ENGLISH_PRONOUNS = pronouns(
    ENGLISH_CAST,
    names("Helena, Clara, Miriam, Laura, Diana, Susan, Karen, Maria, Judith, Nora, Elena"),
    "she",
    "he",
)

JAPANESE_CAST = Cast(
    authors=names("""
        綾瀬千鶴子, 氷室宗一郎, 桐生美和子, 柊木隆之介, 笹森佐和子
    """),
    players=names("""
        水城颯太, 真壁陽介, 葛城航平, 神代蒼太, 蓮見俊輔,
        倉橋亮平, 朝比奈健吾
    """),
    executives=names("""
        宇佐美孝一郎, 雨宮奈津子, 瀬尾泰造, 芹沢壮一郎, 篠崎喜代子,
        綿貫宗一郎, 磯貝隆之介
    """),
    mayors=names("""
        峰岸泰造, 戸叶美和子, 槙野孝一郎, 沖野喜代子, 楠田俊太郎,
        古橋壮一郎
    """),
    ministers=names("""
        久遠俊太郎, 日下部千鶴子, 柏原健吾
    """),
    books=names("""
        夕凪通信, 星屑地図, 月光航路, 残照物語, 水晶迷宮,
        琥珀海岸, 潮騒日記, 砂時計旅館, 硝子果樹園, 薄明図書館,
        銀河渡船, 黄昏郵便
    """),
    clubs=names("""
        白瀬ユナイテッド, 柳瀬FC, 花岡ユナイテッド, 星川FC, 桜沢ユナイテッド,
        秋浜FC, 若森ユナイテッド, 風間FC
    """),
    companies=names("""
        白瀬電機, 秋浜商事, 月岡ホールディングス, 星川工業
    """),
    startups=names("""
        星川食品, 月岡システムズ, 白瀬製薬, 秋浜工業, 若森システムズ,
        月岡食品, 秋浜電機, 白瀬商事, 星川システムズ, 秋浜食品,
        月岡工業, 白瀬システムズ
    """),
    countries=names("""
        セルマリア共和国, ソラリア王国, ミラナ公国, カルビスタン共和国,
        ノルバニア共和国
    """),
    towns=names("""
        北朝霧市, 北星野市, 南白鳥市, 西安曇市, 北瑞穂市,
        東高千穂市, 西若狭市, 北桜川市, 西白鳥市, 北吉野市
    """),
    rivers=names("""
        東霧島川, 北白鳥川, 東星野川, 東朝霧川
    """),
)
JAPANESE_PRONOUNS = pronouns(
    JAPANESE_CAST, names("千鶴子, 美和子, 佐和子, 奈津子, 喜代子"), "彼女", "彼"
)
