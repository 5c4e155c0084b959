"""Stated ethnicity."""

import re

from zhailu.values.reading import Reading, compact

CHINESE_GROUPS = (
    "汉 蒙古 回 藏 维吾尔 苗 彝 壮 布依 朝鲜 满 侗 瑶 白 土家 哈尼 哈萨克 傣 黎 "
    "傈僳 佤 畲 高山 拉祜 水 东乡 纳西 景颇 柯尔克孜 土 达斡尔 仫佬 羌 布朗 撒拉 毛南 仡佬 锡伯 "
    "阿昌 普米 塔吉克 怒 乌孜别克 俄罗斯 鄂温克 德昂 保安 裕固 京 塔塔尔 独龙 鄂伦春 赫哲 门巴 珞巴 基诺 "
).split()
_OTHER_NAMES = {"维": "维吾尔", "KINH": "京", "TÀY": "岱依", "TAY": "岱依", "NÙNG": "侬", "NUNG": "侬", "HAN": "汉"}


def read_ethnicity(text: str) -> Reading | None:
    name = re.sub("族?人?$", "", compact(text))
    name = _OTHER_NAMES.get(name, name)
    return (
        Reading(name + "族")
        if re.fullmatch("(?!不|未|无|没|民|少数|其[他它]|外国|中国|越南|缅甸|老挝)[一-鿿]{1,5}", name)
        else None
    )
