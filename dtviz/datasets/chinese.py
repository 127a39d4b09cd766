"""The original column names and categories of the datasets with Chinese sources."""

import pandas as pd

COLUMN_NAMES = {
    "ID": "编号",
    "color": "色泽",
    "root": "根蒂",
    "sound": "敲声",
    "texture": "纹理",
    "umbilicus": "脐部",
    "surface": "触感",
    "density": "密度",
    "sugar": "含糖率",
    "ripe": "好瓜",
    "log_density": "日志密度",
    "friend_density": "好友密度",
    "real_photo": "是否使用真实头像",
    "real": "账号是否真实",
}

# In the book's order. The account dataset's categories are English in its source too.
WATERMELON_CATEGORIES = {
    "color": {"green": "青绿", "dark": "乌黑", "light": "浅白"},
    "root": {"curly": "蜷缩", "slightly curly": "稍蜷", "straight": "硬挺"},
    "sound": {"muffled": "浊响", "dull": "沉闷", "crisp": "清脆"},
    "texture": {"clear": "清晰", "slightly blurry": "稍糊", "blurry": "模糊"},
    "umbilicus": {"hollow": "凹陷", "slightly hollow": "稍凹", "flat": "平坦"},
    "surface": {"hard": "硬滑", "soft": "软粘"},
    "ripe": {"good": "是", "bad": "否"},
}


def translate_to_chinese(table: pd.DataFrame) -> pd.DataFrame:
    """Replace each column name and category that has a Chinese original."""
    values = {
        name: table[name].cat.rename_categories(translations)
        for name, translations in WATERMELON_CATEGORIES.items()
        if name in table
    }
    index_name = COLUMN_NAMES.get(table.index.name, table.index.name)
    return table.assign(**values).rename(columns=COLUMN_NAMES).rename_axis(index=index_name)
