"""The words of questions about tables, in English and Chinese."""

import re
from functools import cache

# English alternatives match whole words. The planner reads the question in lower case.
_WORDS: dict[str, tuple[str, str]] = {
    "sum": (
        r"(?:sub)?total(?:s|l?ed)?|sum(?:med)?|altogether|combined|overall|in all|add(?:s|ed)? up"
        r"(?: to)?",
        "加起来|加在一起|合计|总计|总共|一共|总和|汇总|累计|总(?![监裁经部务])|共(?=[有计花卖多])",
    ),
    "mean": ("(?:on )?average|avg|mean", "平均[值分数]?|均[值分]|人均"),
    "count": (
        "how many(?: times)?|number of|count(?: of)?|how often",
        "有?(?:多少|几)[个笔条行单次名位人家项种张本台件辆门场份只天]|[个笔条单次人]数|有多少(?!钱)",
    ),
    "how much": ("how much", "多少钱?"),
    "distinct": ("different|distinct|unique|kinds of|types of", "不同的?"),
    "highest": (
        "(?:high|larg|bigg|great|long|old|heavi|pric[ie]+)est|most expensive|most|best|top|max"
        "(?:imum)?",
        "最[大高多好贵长重佳强]|排?名?第一|冠军|排?名?前(?=[\\d一二两三四五六七八九十])",
    ),
    "lowest": (
        "(?:low|small|few|cheap|short|young|light)est|least expensive|(?<!at )least|"
        "worst|bottom|min(?:imum)?",
        "最[小低少差短轻]|最便宜|倒数|垫底",
    ),
    "latest": ("latest|most recent(?:ly)?|newest", "最[近新晚]|最后"),
    "earliest": ("earliest", "最早"),
    # What an adjective measures, and then the names of columns that hold that.
    "of age": ("(?:old|young)(?:er|est)", "岁|年[纪龄]"),
    "age": ("age", "年龄"),
    "of weight": ("(?:heavi|light)(?:er|est)", "最[重轻]"),
    "weight": ("weight|mass|kg|lbs?|tonnes", "重"),
    "of length": ("(?:long|short)(?:er|est)", "最[长短久]"),
    "length": (
        "length|duration|distance|time|days|hours|minutes|km|miles",
        "长|时间|天数|距离|里程",
    ),
    "listing": ("which|list|show|what are|what were", "哪|列出|列一下|明细"),
    "unsupported": ("ratio|deviation|variance|correlation|percentile", "标准差|方差|相关性"),
    "median": ("median", "中位数"),
    "growth": (
        r"(?:percent(?:age)? |% ?)?(?:growth|grow|grew|increased?|decreased?|changed?)(?: rate)?",
        "增长[了率]?|增幅|涨幅|下降了?|环比|同比",
    ),
    "share": (r"percent(?:age)?|share|proportion|fraction|%", "百分之几|百分比|占比|比例|占了?"),
    "difference": (
        "difference(?: in| of)?|how (?:much|many) (?:more|less|fewer)|gap",
        "相?差[额值了]|相差|差(?=多少)|[多少]了?(?=多少)",
    ),
    "times": ("times|multiplied by|×|\\*", "乘以?"),
    "first": ("first|(?:on|at the) top of", "第一[个条行次笔]"),
    "last": ("last|final|(?:on|at the) bottom of", "最后一[个条行次笔]"),
    "after": (
        r"(?:(?:next|right|immediately|directly) )?(?:after|below|following)|next",
        "[之]?后面?的?下?一[个位条行]|下一[个位条行]",
    ),
    "before": (
        r"(?:(?:right|immediately|directly) )?(?:before|above|preceding|prior to)|previous(?: to)?",
        "[之]?前面?的?上?一[个位条行]|上一[个位条行]",
    ),
    "like another": (
        "same|other|another|previously|than",
        "相同|一样|其[他它]|比.{1,12}[多少高低大小]",
    ),
    "all": ("all(?: the)?|any|every", "所有的?|全部的?|不分"),
    # Kinds of money that cannot stand in for each other.
    "wages": ("salary|salaries|wages?|payroll", "工资|薪"),
    "takings": ("revenue|sales|turnover|income", "销售额|营业额|业绩|收入|营收"),
    "outgoings": ("spend(?:ing)?|spent|costs?|expenses?|expenditure", "费用|花费|支出|开销|成本"),
    "rank": ("rank(?:ed|ing)?|sort(?:ed)?", "排名|排行|排序"),
    "group": (
        "(?:broken down |grouped |split )?by|per|(?:for |in |of )?(?:each|every)|break ?down",
        "按照?|[每各][一]?[个位名家种类]?",
    ),
    "apart": ("vs|versus|compared?(?: to| with)?|respectively|separately", "分别|对比|各自"),
    "which": ("which|who|whose|what|where", "哪[一几]?[个些位家种笔条名款门天]?|谁|什么"),
    "single": ("single|individual", "单笔|一笔|单个|单次"),
    "not": (
        r"not(?: counting| including)?|non|excluding|exclude|except(?: for)?|other than|apart from"
        r"|without|ignoring|\w+n['’]t",
        "不算|不包[括含]|不含|除了|除去|排除|去掉|不是|不在|还?没有?|尚?未|非",
    ),
    "or": ("or", "或者?"),
    "any": (
        r"(?:whatever|regardless of|irrespective of|no matter|any|with|and|including)(?: the| "
        r"their| its)?",
        "不论|无论|不管|以及|和",
    ),
    ">": (
        "(?:more|greater|higher|larger|bigger|longer|older|heavier) than|over|above|exceed(?:s|ed"
        "|ing)?|>",
        "超过了?|大于|高于|多于|超出",
    ),
    "<": (
        "(?:less|fewer|lower|smaller|cheaper|shorter|younger|lighter) than|under|below|<",
        "小于|低于|少于|不到|不足|不满",
    ),
    ">=": ("at least|no (?:less|fewer) than|>=|≥", "不[少低小]于|至少|大于等于|达到"),
    "<=": ("at most|no more than|up to|<=|≤", "不[超高大多][过于]|至多|小于等于"),
    "or more": ("(?:or|and) (?:more|above|over|higher|up)", "[及或]?以上"),
    "or less": ("(?:or|and) (?:less|fewer|below|under|lower)", "[及或]?以[下内]"),
    "day": ("daily|day|date", "[每按哪]一?[天日]"),
    "month": ("monthly|months?", "(?<=[每按各哪个])月份?"),
    "quarter": ("quarterly|quarters?", "季度"),
    "year": ("yearly|annual|years?", "(?<=[每按各哪一])年[份度]?"),
    "money": (
        "amounts?|spend(?:ing)?|spent|costs?|expenses?|expenditure|revenue|sales|value|money|worth"
        "|income|turnover|earn(?:s|ed|ings)?|paid|pay|expensive|fees?|salary|salaries",
        "[金总]额|销售额|营业额|业绩|收入|费用|花费|花了?|支出|开销|消费|工资|薪资|钱|额",
    ),
    "price": ("price|pric[ie]+st|expensive|cheap(?:er|est)?|unit cost", "价|贵|便宜"),
    "quantity": ("quantity|qty|units?|pieces|volume", "销量|销售量|数量|件数"),
    # Adding these up over a group means nothing.
    "level": (
        r"price|rate|rating|score|grade|marks?|age|percent\w*|ratio|per|temp\w*|height|year|error"
        r"|unit cost|%",
        "价|率|分数?|成绩|年龄|温度|身高|年份|比例|语文|数学|英语",
    ),
    "identifier": (
        r"ids?|no|nr|number|code|ref|sku|zip|postcode|(?:tele)?phone|tel|mobile|#\d*",
        "号码?$|代码|编码|电话|手机|邮编",
    ),
    "people": (
        "people|persons?|students?|employees?|staff|members?",
        "学生|同学|员工|患者|病人|人员?|生",
    ),
    "person's name": (
        "^(?:(?:full|first|last) )?name|surname|student|employee|member",
        "姓名|名字|学生|员工",
    ),
    "version": (
        "budget(?:ed)?|actuals?|forecast|plan|targets?",
        "(?:预算|实际|预测|计划|目标|决算)[数值]?",
    ),
    "year column": ("(?:fiscal |financial )?year|fy", "年[份度]?"),
    "stock": (
        "head ?count|employees|staff|fte|balance|stock|inventory|population|subscribers|on hand",
        "余额|库存|在职|在册|员工数|人口",
    ),
    "each": ("by|per|(?:for |in |of )?(?:each|every)", "按照?|[每各][一]?[个位名家种类]?"),
    "rows": ("rows|records|entries|lines", "行|记录"),
    "yes": ("yes|y|true", "是|有"),
    "no": ("no|n|false", "否|不是"),
    # These ask nothing of a row.
    "filler": (
        r"for (?:the|my|our|a) (?:\w+ )?(?:meeting|report|boss|review)|rows?|records?|entry|entries"
        r"|items?|lines?|ones?|claims?|transactions?|sheets?|spreadsheets?|tables?"
        r"|files?|data|chart|according to"
        r"|list|show|give|find|get|got|need|want|know|see|like|calculate|work out|all"
        r"|across|still|currently|so far|just|only|really|ever|put in|ma[dk]e|makes|held|came"
        r"|comes?"
        r"|went|go|goes|took|take|takes|done|placed?|logged|recorded|listed|sold|sell|bought"
        r"|brought in"
        r"|works?|belongs?|live|based|located|marked|up|out|during|within|among|us|whats|it's|now|then"
        r"|hi|hey|thanks|ok|names?|named|called|equals?|exactly|instead|both|between|than|those|whole|entire|figures?",
        "只看|帮我|给我|告诉我|麻烦|[算查看列统]一?[下出]|统计|计算|列表|名单|所有|全部|整个|记录|数据|表格?|[里中内]面?"
        "|目前|现在|还|仍然?|已经?|属于|来自|相?比|等于|情况|之间|期间|[以之]外|下单|[卖买做]了?[得出]?|销售|名字|的话"
        "|[个笔条单次名位家项种些份是的得地各排了分类]",
    ),
}
# Names that a column and a question may have for one thing.
_SAME = """
customer client buyer 客户 顾客
region area 地区 区域
status state 状态
department dept team 部门
product 产品 商品
salesperson salesman rep seller 销售员 业务员
category type kind 类别 类型 分类
vendor supplier 供应商
employee staff 员工
student pupil 学生
store shop 门店
city 城市
class 班级
date 日期
order 订单
price 单价 价格
quantity qty 数量
salary 工资
score 分数 成绩
"""
SYNONYMS = [line.split() for line in _SAME.strip().split("\n")]


@cache
def words(name: str) -> re.Pattern[str]:
    english, chinese = _WORDS[name]
    return re.compile(rf"(?<![a-z])(?:{english})(?![a-z])|{chinese}")
