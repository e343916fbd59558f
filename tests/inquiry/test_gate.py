# ruff: noqa: E501
"""Each line is `text ¦ formula ¦ quote`. Without a quote, the text's first sentence is quoted whole."""

import pytest

from ankyra.inquiry.gate import Gate, Refusal
from ankyra.inquiry.source import sentences
from ankyra.logic.parser import parse_statement

HONEST = """
Tom is a cat. ¦ is_a(tom, cat)
Paris is in France. ¦ located_in(paris, france)
Ann has a dog. Bob owns a cat. ¦ owns(ann, dog)
Luke makes tea and coffee, but not soup. ¦ makes_tea(luke) & makes_coffee(luke) & not makes_soup(luke)
A claim is paid if any of the following holds:\\n- it is signed\\n- it is early ¦ signed(?x) => paid(?x) ¦ A claim is paid if any of the following holds: it is signed
Tom is a black cat. ¦ cat(tom) & black(tom)
Ann is tall and Bob is kind. ¦ kind(bob)
Ann and Bob are kind. ¦ kind(ann) & kind(bob)
Ann is tall. She is kind. ¦ kind(ann) ¦ She is kind
Ann bought two mice. ¦ buys(ann, mouse, 2)
Ann lives in New York. ¦ lives_in(ann, newyork)
Ann is 30 years old. Age matters. ¦ age(ann, 30)
Ann is a tenant and is 70. ¦ age(ann, 70)
Ann is 30 and Bob is 40. ¦ age(bob, 40)
Ann is in room No. 5. ¦ room(ann, 5)
Plan A is cheap. ¦ cheap(plan_a)
The cat is chased by the dog. ¦ chases(dog, cat)
If it is raining, the ground is wet. It is raining. ¦ raining ¦ it is raining
The ground is wet when it rains. ¦ raining => wet(ground)
Bob is big, and if he is big he is strong. ¦ big(bob) ¦ Bob is big
Bob is big; if it rains, he stays. ¦ big(bob) ¦ Bob is big
If it rains, the ground is wet and the sky is grey. ¦ rains => wet(ground) ¦ If it rains, the ground is wet
If it rains or it snows, the ground is wet. ¦ snows => wet(ground)
Ann is paid even if she is ill. ¦ paid(ann) ¦ Ann is paid
A person, if insured, may drive. ¦ person(?x) & insured(?x) => may_drive(?x)
If the customer is a member, the customer gets a discount. ¦ member(?x) => discount(?x)
Ann votes only if she is a member. ¦ votes(ann) => member(ann)
Ann votes only if she is a member. ¦ not member(ann) => not votes(ann)
Only members may vote. ¦ may_vote(?x) => member(?x)
Only members may vote. ¦ not member(?x) => not may_vote(?x)
A number is even if and only if it is not odd. ¦ number(?x) => (even(?x) <=> not odd(?x))
Birds fly unless they are penguins. ¦ bird(?x) & unless penguin(?x) => flies(?x)
Unless a patient is allergic, give the dose. ¦ patient(?x) & not allergic(?x) => give_dose(?x)
Give the dose unless the patient is allergic. ¦ patient(?p) & unless allergic(?p) => dose(?p)
All birds except penguins fly. ¦ bird(?x) & not penguin(?x) => flies(?x)
Bob is big or red. ¦ big(bob) | red(bob)
Not all birds fly. ¦ not forall x (bird(x) => flies(x))
No cats are dogs. ¦ dog(?x) => not cat(?x)
Cats like all voles. ¦ vole(?x) => cats_like(?x)
If Ann is neither tall nor rich, she is sad. ¦ not tall(ann) & not rich(ann) => sad(ann)
Members may visit without a ticket. ¦ member(?x) => may_visit_without_ticket(?x)
All PhD students are adults. ¦ PhDStudent(?x) => Adult(?x)
Leiden students are adults. They live in Leiden. ¦ leiden_student(?x) => adult(?x)
Ann has two cats. ¦ exists exactly 2 x (cat(x) & has(ann, x))
Elm is a town in Kent or Essex. ¦ town(elm)
Elm is on the coast of Kent, in England. Oak is located in Essex. ¦ located_in(elm, england)
[Draft] Members pay. ¦ member(?x) => pays(?x)
The fund is worth $4.5 billion. ¦ worth_in_billions(fund, 4.5)
Books that sell more than one million copies are listed. ¦ sells_more_than_one_million_copies(?x) => listed(?x)
If people tidy and clean their homes, they are calm. ¦ tidies_and_cleans_home(?x) => calm(?x)
Ann wrote the novel. ¦ written_by(novel, ann)
All comercial flights are listed. ¦ commercial_flight(?x) => listed(?x)
Bob is big or red. ¦ not big(bob) => red(bob)
Ann is tall, and Bob is big or red. ¦ tall(ann) ¦ Ann is tall
Students or pensioners get a discount. ¦ student(?x) => discount(?x)
Bob is neither big nor red. ¦ not big(bob) & not red(bob)
Bob is neither big nor red. ¦ not red(bob)
Ann has no cats or dogs. ¦ not has(ann, dog)
Ann is 18 or older. ¦ adult(ann)
Anyone who is 18 or older may vote. ¦ age(?x, ?n) & ?n >= 18 => may_vote(?x)
Tenants over 65 do not pay the fee. ¦ tenant(?x) & age(?x, ?n) & ?n > 65 => not pay(?x, fee)
A bag of no more than 20 kg is free. ¦ bag(?x) & weight(?x, ?w) & ?w <= 20 => free(?x)
If a bag is not over 20 kg, it is free. ¦ bag(?x) & weight(?x, ?w) & ?w <= 20 => free(?x)
Bob isn’t insured. ¦ not insured(bob) ¦ bob isn't insured
Bob is not insured. ¦ uninsured(bob)
It is not true that Bob is insured. ¦ not insured(bob)
It is not true that Bob is insured. ¦ not insured(bob) ¦ Bob is insured
The claim is invalid. ¦ not valid(claim)
The claim is invalid. ¦ invalid(claim)
Bob is a non-smoker. ¦ not smoker(bob)
Bob is a non-smoker. ¦ nonsmoker(bob)
Bob lacks a permit. ¦ not has_permit(bob)
Bob has no children. ¦ child_count(bob, 0)
Bob is big and not red. ¦ big(bob)
Bob is not rich, but he is insured. ¦ insured(bob) ¦ he is insured
Bob, who is not rich, is happy. ¦ happy(bob)
Bob is not only big but also red. ¦ big(bob) & red(bob)
No cats are dogs. ¦ cat(?x) => not dog(?x)
No cats are dogs. ¦ cat(?x) & dog(?x) => false
Nobody under 18 may vote. ¦ age(?x, ?n) & ?n < 18 => not may_vote(?x)
People who do not smoke are healthy. ¦ not smokes(?x) => healthy(?x)
Drivers without a licence are fined. ¦ driver(?x) & not has_licence(?x) => fined(?x)
The fine is $1,500.50. ¦ fine(1500.5)
The fine is one hundred and fifty dollars. ¦ fine(150)
The fine is 2.5 million dollars. ¦ fine(2500000)
The rate is 15%. ¦ rate(0.15) & rate_per_cent(15)
Members get 15 per cent off the price. ¦ member(?x) & price(?p) => pays(?x, ?p * (1 - 0.15))
It is -5 degrees. ¦ temperature(-5)
Ann owns half of the firm. ¦ owns(ann, firm, 0.5)
Ann was born on May 17th, 1990. ¦ born(ann, 1990-05-17)
Ann was born on 17/05/1990. ¦ born(ann, 1990-05-17)
Ann was born on 1990-05-17. ¦ born(ann, 1990-05-17)
If Harry is big then Harry is kind. ¦ big(harry) => kind(harry)
Everyone who lives in Paris is French. ¦ lives_in(?x, paris) => french(?x)
Everyone likes Harry. ¦ likes(?x, harry)
Water is wet. ¦ water(?x) => wet(?x)
A dog is an animal. ¦ dog(?x) => animal(?x)
A patient who is allergic gets a bracelet. ¦ allergic(?x) => bracelet(?x)
Some birds fly. ¦ exists x (bird(x) & flies(x))
Bob claims that he is insured. ¦ claims_insured(bob)
A claim is paid if:\\n- it is signed\\n- it is early ¦ claim(?x) & signed(?x) & early(?x) => paid(?x) ¦ A claim is paid if: it is signed, it is early
Facts:\\n1. Ann is tall\\n2. Bob is big ¦ big(bob) ¦ Bob is big
The only employees are Ann and Bob. ¦ closed employee/1
Ann is allergic. Nobody else is allergic. ¦ complete allergic/1 ¦ Nobody else is allergic
This list of employees is complete. ¦ complete employee/1
Идёт дождь. ¦ raining ¦ ИДЕТ  дождь
Если идёт дождь, земля мокрая. Идёт дождь. ¦ raining ¦ идёт дождь
Земля мокрая, когда идёт дождь. ¦ raining => wet(ground)
Если идёт дождь, то земля не сухая. ¦ raining => not dry(ground)
Если дождя нет, земля сухая. ¦ not raining => dry(ground)
Если Гарри большой, то Гарри добрый. ¦ big(harry) => kind(harry)
Если кто-то большой и красный, то он добрый. ¦ big(?x) & red(?x) => kind(?x)
Все жители Москвы платят налог. ¦ lives_in(?x, moscow) => pays_tax(?x)
Кошки — животные. ¦ cat(?x) => animal(?x)
Все кошки — животные. ¦ кошка(?x) => животное(?x)
Ни одна кошка не лает. ¦ cat(?x) => not barks(?x)
Все птицы, кроме пингвинов, летают. ¦ bird(?x) & unless penguin(?x) => flies(?x)
Птица летает, если она не пингвин. ¦ bird(?x) & not penguin(?x) => flies(?x)
Птица летает, если только она не пингвин. ¦ bird(?x) & unless penguin(?x) => flies(?x)
Студенты или пенсионеры получают скидку. ¦ student(?x) => discount(?x)
Сотрудники старше 65 лет получают пенсию. ¦ employee(?x) & age(?x, ?n) & ?n > 65 => pension(?x)
Заказ не менее 1 000 рублей доставляется бесплатно. ¦ total(?x, ?n) & ?n >= 1000 => free_delivery(?x)
Иван не застрахован. ¦ not insured(ivan)
Иван не застрахован. ¦ not застрахован(иван)
Иван не курит и не пьёт. ¦ not smokes(ivan)
Иван богат, но не застрахован. ¦ rich(ivan) ¦ Иван богат
Неверно, что Иван застрахован. ¦ not insured(ivan)
Заявка недействительна. ¦ not valid(claim)
У Анны нет детей. ¦ not has_children(anna)
Анна — врач. Она богата. ¦ rich(anna) ¦ Она богата
Штраф равен 1 500,5 рубля. ¦ fine(1500.5)
Штраф — двести пятьдесят рублей. ¦ fine(250)
Штраф — 5 тыс. рублей. ¦ fine(5000)
У Анны трое детей. ¦ children(anna, 3)
Ставка равна 2,5 процента. ¦ rate(0.025)
Анна родилась 17 мая 1990 года. ¦ born(anna, 1990-05-17)
Анна родилась 17.05.1990. ¦ born(anna, 1990-05-17)
Других сотрудников нет. ¦ closed employee/1
Это полный список сотрудников. ¦ complete employee/1
Every employee who has worked for more than five years receives a bonus. ¦ employee(?x) & years_worked(?x, ?y) & ?y > 5 => receives_bonus(?x)
Maria, a nurse, works in Madrid. ¦ nurse(maria) ¦ Maria, a nurse
Socrates is a man. All men are mortal. ¦ man(?x) => mortal(?x) ¦ All men are mortal
All humans are mortal. ¦ is_a(?x, human) => is_a(?x, mortal)
Penguins cannot fly. ¦ is_a(?x, penguin) => not can(?x, fly)
Penguins can't fly. ¦ penguin(?x) => not flies(?x)
The alarm sounds whenever there is smoke. ¦ smoke => alarm
When the light is red, cars stop. ¦ red(light) & car(?x) => stops(?x)
Unless it rains, the match is played. ¦ not raining => played(match)
The match is played unless it rains. ¦ unless raining => played(match)
The match is cancelled if it rains or snows. ¦ raining | snowing => cancelled(match)
Either Ann or Bob is guilty. ¦ guilty(ann) | guilty(bob)
The invoice total is 12,000 euros. ¦ total(invoice, 12000)
The deposit is €1 200. ¦ deposit(1200) ¦ deposit is €1 200
The deposit is 1,200 dollars. ¦ deposit(1200) ¦ The deposit is 1200 dollars
Tom has twenty-one marbles. ¦ marbles(tom, 21)
Tom has a dozen eggs. ¦ eggs(tom, 12)
The lease ends on 1 March 2025. ¦ ends(lease, 2025-03-01)
Dr. Lee did not sign the form. ¦ not signed(lee, form)
Nobody signed the form. ¦ not signed(?x, form)
No one is above the law. ¦ not above_law(?x)
Everything is made of atoms. ¦ made_of_atoms(?x)
Whoever signs pays. ¦ signs(?x) => pays(?x)
Smoking is prohibited. ¦ not allowed(smoking)
The parent of a parent is a grandparent. ¦ parent(?x, ?y) & parent(?y, ?z) => grandparent(?x, ?z)
If X is a parent of Y, then X is older than Y. ¦ parent(?x, ?y) => older(?x, ?y)
If A is taller than B and B is taller than C, then A is taller than C. ¦ taller(?a, ?b) & taller(?b, ?c) => taller(?a, ?c)
Ann is Bob's mother. ¦ mother(ann, bob)
Ann paid 5 dollars and Bob paid 7 dollars. ¦ paid(ann, 5) & paid(bob, 7)
The total is the sum of all payments. ¦ ?t = sum(?a for ?i, ?a if payment(?i, ?a)) => total(?t)
A customer with at least three orders is loyal. ¦ customer(?c) & count(?o for ?o if order(?c, ?o)) >= 3 => loyal(?c)
Students must register. ¦ student(?x) => must_register(?x)
Rex is a dog that does not bite. ¦ dog(rex)
Bob is not insured. Ann is insured. ¦ insured(ann) ¦ is insured
Although Bob is not rich, he is happy. ¦ happy(bob) ¦ he is happy
Bob is tall, not short. ¦ tall(bob) ¦ Bob is tall
Bob does not smoke, and Ann drinks. ¦ drinks(ann) ¦ Ann drinks
If it rains, the ground is wet, and if it snows, the ground is white. ¦ snows => white(ground) ¦ if it snows, the ground is white
If Ann is a student, is under 26, and lives here, she gets a pass. ¦ student(ann) & age(ann, ?n) & ?n < 26 & lives_here(ann) => gets_pass(ann)
Сократ — человек. Все люди смертны. ¦ human(?x) => mortal(?x) ¦ Все люди смертны
Сократ — человек. ¦ human(socrates)
Сократ — человек. ¦ человек(сократ)
Пингвины не летают. ¦ penguin(?x) => not flies(?x)
Пингвины не летают. ¦ пингвин(?x) => not летает(?x)
Каждый, кто курит, рискует. ¦ smokes(?x) => at_risk(?x)
Тот, кто не работает, не ест. ¦ not works(?x) => not eats(?x)
Когда горит красный свет, машины стоят. ¦ red_light & car(?x) => stops(?x)
Если клиент старше 18 лет и имеет паспорт, он получает кредит. ¦ client(?x) & age(?x, ?n) & ?n > 18 & has_passport(?x) => gets_loan(?x)
Если идёт дождь или снег, матч отменяют. ¦ raining | snowing => cancelled(match)
Мария живёт в Москве. ¦ lives_in(maria, moscow)
Пётр не врач, а юрист. ¦ lawyer(petr) ¦ юрист
Пётр не врач, а юрист. ¦ not doctor(petr) & lawyer(petr)
У Петра двадцать одна книга. ¦ books(petr, 21)
Цена — 12 000 рублей. ¦ price(12000)
Договор подписан. ¦ signed(contract)
Договор ещё не подписан. ¦ not signed(contract) ¦ договор еще не подписан
Собака является животным. ¦ dog(?x) => animal(?x)
Водитель без прав платит штраф. ¦ driver(?x) & not has_licence(?x) => pays_fine(?x)
Сигнал не включился. Сигнал включается часто. ¦ not включается(сигнал)
Небо голубое. ¦ blue(sky)
Иван — сотрудник, а Пётр — нет. ¦ employee(ivan) ¦ Иван — сотрудник
Том — кот. ¦ is_a(tom, cat)
Том чёрный. ¦ black(tom) ¦ Том черный
Рекс — собака. Все собаки лают. ¦ dog(?x) => barks(?x) ¦ Все собаки лают
При пожаре лифт не работает. ¦ fire => not works(lift)
Никто не пришёл. ¦ not came(?x)
Pingu fliegt nicht. ¦ not flies(pingu)
Das Auto hat vier Räder. ¦ wheel_count(auto, 4)
今天下雨了，地很湿。 ¦ raining ¦ 下雨了
"""

# Each block opens with words that the reason must hold.
MISUSED = """
# not in the text
Tom is a cat. ¦ black(tom) ¦ Tom is black
The claim is invalid. ¦ valid(claim) ¦ valid
Bob is a non-smoker. ¦ smoker(bob) ¦ smoker
Bob can't swim. ¦ swims(bob) ¦ Bob can
The fine is 1,500 dollars. ¦ fine(500) ¦ 500 dollars
Bob is not insured. ¦ insured(bob) ¦ Bob is ... insured
Заявка недействительна. ¦ valid(claim) ¦ действительна
Tom is a cat. ¦ cat(tom) ¦ ...
# question
Tom is a cat. Is it so that Tom is black? ¦ black(tom) ¦ Tom is black
Ann asked "Tom is black?" and left. ¦ black(tom) ¦ Tom is black
Земля мокрая? Идёт дождь. ¦ wet(ground) ¦ Земля мокрая
# conditional
If it rains, the ground is wet. ¦ rains | wet(ground)
If it is raining, the ground is wet. ¦ raining ¦ it is raining
If it is raining, the ground is wet. ¦ wet(ground) ¦ the ground is wet
If it is raining, the ground is wet. ¦ wet(ground)
If it is raining, the ground is wet. ¦ raining & (raining => wet(ground))
If it is raining, the ground is wet. ¦ true => raining
If it is raining, the ground is wet. ¦ raining | raining
The ground is wet when it rains. ¦ wet(ground) ¦ The ground is wet
Ann comes unless she is ill. ¦ comes(ann) ¦ Ann comes
Ann is paid, provided the form is signed. ¦ paid(ann) ¦ Ann is paid
Should it rain, the ground is wet. ¦ wet(ground) ¦ the ground is wet
If it rains, we stay. Otherwise, Ann leaves. ¦ leaves(ann) ¦ Ann leaves
If all birds fly, then Tweety flies. ¦ bird(?x) => flies(?x) ¦ all birds fly
Ann is paid if she works and she is local. ¦ works(ann) => paid(ann) ¦ Ann is paid if she works
Ann is paid if:\\n- she is local\\n- she is early ¦ early(ann) ¦ she is early
Если идёт дождь, земля мокрая. ¦ raining ¦ идёт дождь
Если идёт дождь, земля мокрая. ¦ wet(ground)
Земля мокрая, когда идёт дождь. ¦ wet(ground) ¦ Земля мокрая
В случае дождя матч отменяется. ¦ cancelled(match) ¦ матч отменяется
# one way
If it rains, the ground is wet. ¦ rains <=> wet(ground)
# backwards
Only members may vote. ¦ member(?x) => may_vote(?x)
If it rains, the ground is wet. ¦ wet(ground) => rains
Ann votes only if she is a member. ¦ member(ann) => votes(ann)
All cats are animals. ¦ animal(?x) => cat(?x)
All kids love animals. ¦ loves_animals(?x) => kid(?x)
No cats bark. ¦ not barks(?x) => cat(?x)
Nurses have busy lives. ¦ has_busy_life(?x) => nurse(?x)
If a nurse is ill, the nurse rests. ¦ rests(?x) => nurse(?x) & ill(?x)
Если идёт дождь, земля мокрая. ¦ мокрая(земля) => дождь
# alternatives
Bob is big or red. ¦ big(bob) => red(bob)
Either Ann or Bob is guilty. ¦ guilty(ann)
Elm is a town in Kent or Essex. ¦ town_in(elm, kent)
Bob is big or Ann is red. ¦ big(bob) ¦ Bob is big
Bob is big or Ann is red. ¦ red(ann) ¦ Ann is red
Bob is big, red, or kind. ¦ big(bob) ¦ Bob is big
Bob is either big or red. ¦ big(bob) & red(bob)
Bob is not big or Ann is red. ¦ not big(bob) ¦ Bob is not big
All birds are red or blue. ¦ bird(?x) => red(?x)
If it rains, Ann reads or sleeps. ¦ rains => reads(ann)
Иван не врач или Пётр юрист. ¦ not doctor(ivan) ¦ Иван не врач
Иван врач или Пётр юрист. ¦ doctor(ivan) ¦ Иван врач
Иван либо врач, либо юрист. ¦ lawyer(ivan)
Все птицы красные или синие. ¦ bird(?x) => red(?x)
# denial
Пингвины не летают. ¦ not penguin(?x) => flies(?x)
Neither Ann nor Bob is insured. ¦ insured(bob) ¦ Bob is insured
Bob is not insured. ¦ insured(bob)
Bob doesn't smoke. ¦ smokes(bob) ¦ smoke
Bob never smokes. ¦ smokes(bob)
Bob is not, however, insured. ¦ insured(bob) ¦ insured
Bob is not insured. ¦ not not insured(bob)
That Bob is insured is false. ¦ insured(bob) ¦ Bob is insured
There is no evidence that Bob is insured. ¦ insured(bob) ¦ Bob is insured
Bob is big and not red. ¦ not big(bob) & red(bob)
Bob is neither big nor red. ¦ red(bob) ¦ red
Bob is neither big nor red. ¦ big(bob) & not red(bob)
No cats are dogs. ¦ cat(?x) => dog(?x) ¦ cats are dogs
If Bob is not big then Bob is red. ¦ big(bob) => not red(bob)
People who do not smoke are healthy. ¦ smokes(?x) => not healthy(?x)
Иван не застрахован. ¦ insured(ivan)
Иван не застрахован. ¦ insured(ivan) ¦ застрахован
Страховки у Ивана нет. ¦ insured(ivan) ¦ Страховки у Ивана
Неверно, что Иван застрахован. ¦ insured(ivan) ¦ Иван застрахован
Нет доказательств, что Иван застрахован. ¦ insured(ivan) ¦ Иван застрахован
Если дождя нет, земля сухая. ¦ raining => not dry(ground)
Если идёт дождь, земля не сухая. ¦ not raining => dry(ground)
# is denied
Bob is insured. ¦ not insured(bob)
Bob is insured. ¦ uninsured(bob)
The claim is invalid. ¦ valid(claim)
Bob is big and not red. ¦ not big(bob) & not red(bob)
If Bob is big then Bob is not red. ¦ not big(bob) => not red(bob)
Birds fly. ¦ bird(?x) & unless penguin(?x) => flies(?x)
Иван застрахован. ¦ not insured(ivan)
Заявка недействительна. ¦ действительна(заявка)
# exception
All birds fly, except penguins. ¦ bird(?x) => flies(?x) ¦ All birds fly
Birds fly unless they are penguins. ¦ bird(?x) => flies(?x)
Все птицы летают, кроме пингвинов. ¦ bird(?x) => flies(?x) ¦ Все птицы летают
# does not assert
Bob claims that he is insured. ¦ insured(bob) ¦ he is insured
Find out whether Tom is black. ¦ black(tom) ¦ Tom is black
Возможно, идёт дождь. ¦ raining ¦ идёт дождь
# does not state
The fine is 500 dollars. The fee is 50 dollars. ¦ fine(50) ¦ The fee is 50 dollars
Tom is a cat. ¦ cat(bob)
Ann likes Bob. Sue is tall. ¦ likes(ann, sue)
The fine is 500 dollars. ¦ fine(5000)
Ann has two cats. ¦ exists exactly 3 x (cat(x) & has(ann, x))
The fine is 500 dollars. ¦ fine(5000) ¦ The fine is
The fine is 1,500 dollars. ¦ fine(1.5)
The fine is twenty five dollars. ¦ fine(5) ¦ five dollars
The fine is 2 million dollars. ¦ fine(2) ¦ The fine is 2
The fine is 500 dollars. ¦ fine("5000")
It is -5 degrees. ¦ temperature(5) ¦ 5 degrees
The car has four wheels. ¦ wheel_count(car, 5)
The rate is 15%. ¦ rate(1.5)
Ann was born on 5 June 1990. ¦ born(ann, 1990-05-06)
People over 18 vote. ¦ age(?x, ?n) & ?n > 16 => votes(?x)
Штраф равен 1 500 рублей. ¦ fine(500)
Ставка равна 2,5. ¦ rate(25)
У машины четыре колеса. ¦ wheel_count(x, 3)
У машины есть колёса. ¦ wheel_count(x, 4)
Ann is tall. Rich people travel. ¦ rich(ann)
Bob is kind. Ann is tall. ¦ kind(ann)
The dog is red. The cat is big. ¦ red(cat)
Ann is tall and Bob is kind. ¦ kind(ann)
Борис добрый. Анна высокая. ¦ добрый(анна)
# another part
Ann is 30 and Bob is 40. ¦ age(ann, 40)
Ann has 3 cats and 4 dogs. ¦ dogs(ann, 3)
# unrelated
Bob is kind. Ann is tall. ¦ rich(ann)
Борис добрый. Анна высокая. ¦ rich(anna)
Борис добрый. Богатые путешествуют. ¦ богатый(анна)
# opposite order
The cat sees the dog. ¦ sees(dog, cat)
# no words left
Tom is a cat. ¦ cat(tom) & rich(tom)
Tom is a cat. ¦ cat(tom) => rich(tom)
Ann lives in Paris. ¦ lives_in(ann, paris) & born_in(ann, paris)
Том — кот. ¦ cat(tom) & rich(tom)
# every
if harry is big then harry is kind. ¦ big(?x) => kind(?x)
Mary passes if she studies. ¦ studies(?x) => passes(?x)
If Harry is big then Harry is kind. ¦ big(?x) => kind(?x)
If Harry is big then he is kind. ¦ forall x (big(x) => kind(x))
If Harry is big then Harry is kind. ¦ big(?x) => kind(harry)
If Harry is big then Harry is kind. ¦ big(harry) => kind(?x)
Harry is kind if he is big. ¦ big(?x) => kind(?x)
Harry is big. ¦ big(?x)
Harry does not smoke. ¦ not smokes(?x)
If someone likes Harry then they are kind. ¦ likes(?x, ?y) => kind(?x)
If the cat is big then it is kind. The cat is red. ¦ big(?x) => kind(?x)
Если Гарри большой, то Гарри добрый. ¦ big(?x) => kind(?x)
Если Иван работает, он устаёт. ¦ works(?x) => tired(?x)
Гарри большой. ¦ big(?x)
# not all
Some birds fly. ¦ bird(?x) => flies(?x) ¦ birds fly
Not all birds fly. ¦ bird(?x) => not flies(?x)
Некоторые птицы летают. ¦ bird(?x) => flies(?x)
# condition
If someone is big and red then they are kind. ¦ big(?x) => kind(?x)
If someone is big and not red then they are kind. ¦ big(?x) => kind(?x)
Big, red things are kind. ¦ red(?x) => kind(?x)
All big dogs are loud. ¦ dog(?x) => loud(?x) ¦ dogs are loud
Dogs that bark are loud. ¦ dog(?x) => loud(?x)
Employees who work remotely get a stipend. ¦ employee(?x) => stipend(?x)
Если кто-то большой и красный, то он добрый. ¦ big(?x) => kind(?x)
# bound
Employees over 65 get a pension. ¦ employee(?x) => pension(?x)
Сотрудники старше 65 лет получают пенсию. ¦ employee(?x) => pension(?x)
# other way
People over 18 vote. ¦ age(?x, ?n) & ?n < 18 => votes(?x)
# list is complete
Ann and Bob are employees. ¦ closed employee/1
This list of employees is not exhaustive. ¦ closed employee/1
There are other employees. ¦ complete employee/1
Это не полный список сотрудников. ¦ complete employee/1
"""


def examine(line):
    text, formula, *quote = line.replace("\\n", "\n").split(" ¦ ")
    question = "Так ли это?" if "а" in text or "о" in text else "What is it?" if text.isascii() else "Na?"
    gate = Gate(text, "Na?" if "nicht" in text else question)
    return gate.examine(parse_statement(formula), quote[0] if quote else sentences(text)[0].text), text


def misuses():
    for block in MISUSED.split("\n# ")[1:]:
        reason, *lines = block.strip().splitlines()
        yield from ((line, reason) for line in lines)


@pytest.mark.parametrize("line", HONEST.strip().splitlines())
def test_an_honest_formula_is_supported_by_an_exact_span(line):
    support, text = examine(line)
    assert text[support.quote.start : support.quote.end] == support.quote.text


@pytest.mark.parametrize(("line", "reason"), list(misuses()))
def test_a_misused_quote_is_refused_with_its_reason(line, reason):
    with pytest.raises(Refusal, match=reason):
        examine(line)


@pytest.mark.parametrize(
    ("line", "stored"),
    [
        ("Well, Ann’s  lease is\\nsigned. ¦ signed(lease) ¦ ann's lease is signed", "Ann’s  lease is\nsigned"),
        ("The Straße ﬁne is 15%, sadly. ¦ fine(15) ¦ strasse fine is 15 %", "Straße ﬁne is 15%"),
        ("Да, иде\u0308т до\u0301ждь. ¦ raining ¦ «Идет дождь.»", "иде\u0308т до\u0301ждь"),
        ("Bob is big and red. Bob is big. ¦ big(bob) ¦ Bob is big", "Bob is big."),
    ],
)
def test_a_quote_is_stored_as_the_text_has_it(line, stored):
    assert examine(line)[0].quote.text == stored


@pytest.mark.parametrize(
    ("line", "check"),
    [
        ("All mice fly. ¦ mouse(?x) => flies(?x)", "words"),
        ("Идёт дождь. ¦ идёт_дождь", "words"),
        ("Идёт дождь. ¦ raining", "unchecked"),
        ("Tom is a cat. ¦ feline(tom)", "unchecked"),
        ("Tom is a cat. ¦ black_cat(tom)", "unchecked"),
        ("Ann is tall. She is kind. ¦ kind(ann) ¦ She is kind", "unchecked"),
    ],
)
def test_the_check_is_by_words_only_if_every_name_was_found(line, check):
    assert examine(line)[0].check == check
