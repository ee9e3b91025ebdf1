"""The words that the offline model knows, which let it match Chinese with English.

Any other word still matches itself, so a tool or a document needs no entry here to be understood
in its own language.
"""

# One idea a line: its synonyms (the first names it), then after ">" the broader ideas it hints at.
# A hyphen joins the words of a phrase.
IDEAS = """
name called named 名字 姓名 名称 叫 称呼
city town location located based 城市 地点 所在地 常驻 位置
department dept team division 部门 团队
employee staff colleague coworker worker 员工 同事 职员 雇员
id number identifier code extension 编号 分机 号码 单号 代码 号
manager boss supervisor 经理 主管 上级 领导 上司
company employer firm organization organisation 公司 雇主 企业
job role occupation profession position 职位 岗位 职业 角色
level grade rank 职级 级别 等级
age old 年龄 岁 多大
birthday 生日
email e-mail mail mailbox 邮箱 邮件 电子邮件
phone telephone mobile 电话 手机
address 地址 住址
customer client buyer purchaser 客户 购买方 购方 买方 抬头
seller vendor merchant supplier issuer sold 销售方 商家 商户 供应商 销方 卖方 开票方
person people guest attendee participant passenger traveler traveller 人员 人数 人 位 参会人 乘客
preference prefer preferred favourite favorite love enjoy 偏好 喜欢 最喜欢 偏爱 最爱 习惯
allergy allergic 过敏原 过敏
diet dietary vegetarian vegan 饮食 素食 吃素 忌口
colour color 颜色
seat 座位 座 位子
project 项目
budget 预算
amount total sum 金额 合计 总额 总金额 总计 总共 一共 共计 价税合计 > price
price cost fee fare worth 价格 价钱 多少钱 票价 单价 售价
limit cap maximum max ceiling allowance standard up-to at-most 上限 限额 标准 额度 最多 最高 \
    补贴 补助
balance remaining remain left 余额 剩余 还剩 剩 还有
tax vat 税额 税 增值税
currency 币种 货币
convert conversion exchange 换算 转换 兑换 换成 折合
rate 比率 费率
expense claim reimburse reimbursement reimbursable cover spend spent money-back 报销 报 报销单 \
    费用 花费 开销 花
invoice receipt fapiao bill 发票 票据 收据 小票 账单 > finance billing
payment pay paid payout repaid 付款 支付 到账 打款 > finance billing
refund charge charged 退款 扣款 扣费 > finance billing
billing 计费
finance financial accounting 财务
salary payroll wage payslip 工资 薪资 薪水 > hr
hr human-resources 人事 人力资源
legal law 法务 法律
contract agreement clause 合同 协议 条款 > legal
sales 销售
marketing 市场
engineering 研发 工程
travel trip business-trip journey 出差 差旅 旅行 行程
destination 目的地
origin departure depart source 出发地 出发 始发
hotel accommodation lodging stay 酒店 住宿 宾馆 旅馆 住宿费 房费 > travel
night nightly 晚 每晚 晚上
flight fly plane airfare airline 航班 机票 飞机 飞 > transport travel
train rail railway 火车 高铁 动车 火车票 高铁票 车次 > transport travel
taxi cab ride 出租车 打车 网约车 打车费 车费 > transport travel
transport transportation 交通 交通费
ticket 票 工单
class cabin 舱位 舱 席别
meal food dining eat 餐饮 餐费 用餐 吃饭 伙食 餐 吃
dinner lunch breakfast restaurant 晚餐 午餐 早餐 晚饭 午饭 餐厅 聚餐 > meal
alcohol wine beer 酒水 酒 啤酒 红酒 白酒
holiday 节假日 节日 > leave
leave vacation pto time-off day-off days-off 假期 休假 请假 假 > hr
annual yearly year 年度 每年 年
sick ill illness 生病 病
day daily 天 每天 天数 日
week weekly 周 每周 星期
month monthly 月 每月
hour 小时
minute 分钟
date 日期 哪天 几号
time clock 时间 几点 时刻
deadline due within how-soon 期限 截止 时限 以内 之内 内
start begin check-in 开始 入住
end finish check-out 结束 退房
weather forecast 天气 预报
temperature degree hot cold warm 温度 气温 度 冷 热 > weather
rain rainy snow sunny cloudy windy 下雨 小雨 雨 下雪 晴 多云 > weather condition
umbrella 伞 > weather rain
condition 状况
celsius 摄氏 摄氏度
fahrenheit 华氏 华氏度
unit 单位
password passcode 密码 > it technical account
laptop computer 电脑 笔记本电脑 笔记本 > it technical equipment
vpn wifi wi-fi network 网络 > it technical
printer monitor keyboard 打印机 显示器 键盘 > it technical equipment
bug crash broken error 故障 崩溃 报错 坏 错误 > it technical
technical tech 技术
equipment hardware device 设备 硬件
account login log-in 账号 账户 登录
reset forgot forget forgotten 重置 忘记 忘
lost lose missing stolen 丢失 丢 弄丢 遗失
office 办公室 办公
remote remotely home 远程 居家 在家
meeting 会议 开会 会
room 房间 会议室 室
calendar agenda event 日历 日程
order purchase 订单
shipping ship shipment delivery parcel package track 物流 快递 包裹 发货 配送
product item goods 商品 产品 物品 明细
inventory in-stock 库存 有货
stock share ticker trading 股票
quantity count qty 数量 个数
status progress state 状态 进度 进展
category type kind 类别 类型 分类 种类
reason purpose 原因 事由 理由 用途
title subject topic 标题 主题
note memo comment remark 备注 笔记
message notification 消息 通知 短信
file document doc 文件 文档
news headline 新闻
word 单词 词
length 长度
language 语言
english 英文 英语
chinese 中文 汉语
french 法语
japanese 日语
translate translation 翻译
distance far 距离 多远
population inhabitant people-live 人口
music song 音乐 歌曲 歌
movie film 电影
calculate calculator compute math arithmetic expression evaluate 计算 算 计算器 表达式
add plus addition 相加 加 加上 求和 添加 > calculate
subtract minus 相减 减 减去 > calculate
multiply times multiplication 相乘 乘 乘以 乘法 乘积 > calculate
divide division-of 相除 除以 除法 > calculate
submit submission hand-in apply 提交 申请 递交
create make-a open-a new raise 创建 新建 建
book booking reserve reservation schedule arrange 预订 预约 订 预定 安排
send notify forward 发送 发给 发 寄
cancel withdraw 取消 撤回 撤销
delete remove erase 删除 删掉 删 移除
update change modify edit replace 更新 修改 更改 更换 换 改
save store record 保存 记录 存
approve approval approver sign-off 审批 批 批准 审核
reject deny decline 驳回 拒绝
transfer 转账
remind reminder 提醒
urgent urgently asap immediately emergency critical 紧急 加急 尽快 马上 立刻 急 > high
priority urgency severity 优先级 紧急程度
high 高
medium normal 中 普通
low minor 低
positive 正面 积极 好评
negative 负面 消极 差评
neutral 中性
great excellent happy wonderful amazing fantastic perfect good helpful lovely recommend 满意 \
    很好 棒 不错 开心 好吃 好用 > positive
bad terrible awful angry hate slow poor worst disappointed waste useless rude 糟糕 差 失望 \
    生气 慢 讨厌 坑 垃圾 难吃 难用 > negative complaint
complaint complain 投诉
other others else elsewhere unknown misc 其他 其它 其余 未知
decide decision chose choose chosen agreed settled go-with 决定 选定 选 确定 商定
summary summarise summarize recap 摘要 总结 概括 概要 小结
"""

# Single words that stand for several ideas.
COMPOUNDS = {
    "工号": "employee id",
    "年假": "annual leave",
    "病假": "sick leave",
    "手机号": "phone id",
    "订单号": "order id",
    "发票号": "invoice id",
    "开票日期": "invoice date",
    "剩余天数": "day balance",
    "餐补": "meal limit",
    "汇率": "convert rate",
    "股价": "stock price",
    "住宿标准": "hotel limit",
    "diem": "meal limit",
    "username": "name",
}

# Words that say nothing about what a sentence is about.
FILLERS = """
a an the this that these those there here it its i me my mine we us our you your he she his her him
they them their is are was were be been being am do does did done doing have has had having will
would shall should can could may might must need needs want wants like let lets get gets got give
given gives go goes going take takes make use uses used using know tell say says said show see look
lookup find fetch retrieve query search check list return returns provide ask asked help try what
whats which who whom whose when where why how much many long often of in on at to for from by with
about as into over under up out off per each every any some all both and or but if then than so also
too again just only still really very not yes please thanks thank hi hello hey ok okay well now
currently current today tomorrow yesterday actually exactly usually remember recall mention
mentioned earlier before after back ago one two three thing things something anything way
information info detail details policy policies rule rules allowed allow able possible entitled
supposed specific specified tool function user args arg string str int integer float optional eg e g
s t m d ll re ve don doesn didn isn number-of remind-me work works working happen happens put come
comes get-back compare explain describe money until ok anyone bit sorry wait quick quickly btw
的 地 得 了 着 过 吗 呢 吧 啊 呀 嘛 哦 是 在 有 和 与 及 或 或者 我 我们 你 您 你们 他 她 它 他们
咱们 这 那 这个 那个 这些 这里 这张 这份 这次 那么 什么 啥 哪 哪个 哪些 哪里 哪儿 哪家 谁 怎么 怎样
怎么样 怎么办 如何 为什么 多少 多久 多长 几 请 请问 帮 帮我 帮忙 麻烦 给 把 被 让 对 从 到 去 来 向
为 按 于 以 一下 下 一个 一张 一份 一封 个 张 份 条 些 能 能否 可以 可 可不可以 能不能 是否 是不是
有没有 会不会 要 需要 想 应该 应 该 须 必须 需 就 都 也 还 又 再 很 太 不 没 没有 查 查询 查看 查找
查查 看 看看 搜索 搜 检索 获取 返回 找 告诉 知道 记得 记住 说 问 用 使用 做 现在 目前 当前 今天 明天
后天 昨天 刚才 之前 前面 以后 之后 时候 时 然后 并 并且 而且 但是 如果 因为 所以 顺便 另外 同时 分别
各 每 某 某个 指定 根据 关于 相关 信息 情况 详情 政策 规定 制度 规则 工具 用户 你好 您好 谢谢 好的
好 其实 来着 工作 上班 里 上 一般 到底 究竟 进行 一 两 提到 允许 享受 抱歉 对了 不好意思 咋 住 咋办
喝 坐 材料 介绍 比较 对比 次 一次 趟
"""

CITIES = """
Beijing 北京 Shanghai 上海 Hangzhou 杭州 Shenzhen 深圳 Guangzhou 广州 Chengdu 成都 Nanjing 南京
Wuhan 武汉 Xi'an 西安 Chongqing 重庆 Tianjin 天津 Suzhou 苏州 Xiamen 厦门 Qingdao 青岛 Changsha 长沙
Zhengzhou 郑州 Ningbo 宁波 Hefei 合肥 Kunming 昆明 Dalian 大连 Shenyang 沈阳 Harbin 哈尔滨
Jinan 济南 Fuzhou 福州 Wuxi 无锡 Sanya 三亚 Lhasa 拉萨 Urumqi 乌鲁木齐 Guiyang 贵阳 Nanning 南宁
Lanzhou 兰州 Nanchang 南昌 Taiyuan 太原 Changchun 长春 Haikou 海口 Zhuhai 珠海 Guilin 桂林
Wenzhou 温州 Hong-Kong 香港 Macau 澳门 Taipei 台北 Tokyo 东京 Osaka 大阪 Seoul 首尔 Singapore 新加坡
Bangkok 曼谷 Delhi 德里 Mumbai 孟买 Dubai 迪拜 Sydney 悉尼 Melbourne 墨尔本 London 伦敦 Paris 巴黎
Berlin 柏林 Munich 慕尼黑 Madrid 马德里 Rome 罗马 Amsterdam 阿姆斯特丹 Moscow 莫斯科 Cairo 开罗
New-York 纽约 San-Francisco 旧金山 Los-Angeles 洛杉矶 Seattle 西雅图 Boston 波士顿 Chicago 芝加哥
Toronto 多伦多 Vancouver 温哥华
"""

CURRENCIES = {
    "CNY": "cny rmb yuan 人民币 块钱 元 块 ¥ ￥",
    "USD": "usd dollars dollar 美元 美金 $",
    "EUR": "eur euros euro 欧元 €",
    "GBP": "gbp pounds 英镑 £",
    "JPY": "jpy yen 日元",
    "HKD": "hkd 港币 港元",
}

NUMBER_WORDS = "zero one two three four five six seven eight nine ten eleven twelve"

SURNAMES = (
    "王李张刘陈杨黄赵吴周徐孙马朱胡郭何林罗高郑梁谢宋唐许韩冯邓曹彭曾肖田董袁潘蒋蔡余杜叶程苏魏吕丁任沈姚卢姜崔钟谭陆汪范"
    "金石廖贾夏韦傅方白邹孟熊秦邱江尹薛闫段雷侯龙史陶黎贺顾毛郝龚邵万钱严武戴莫孔汤欧"
)
