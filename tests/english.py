"""A small corpus of real English, for the real model."""

RIVER = """\
The boat drifted to the muddy bank of the river.
Willows grew thickly along the bank of the stream.
They pitched their tents on the western bank of the creek.
The flood rose above the bank and covered the meadows.
He sat on the grassy bank and fished for trout.
The ferry carried the cattle to the opposite bank.
Reeds hid the ducks that nested under the bank.
We climbed the steep bank above the rapids.
The current had washed away part of the sandy bank.
A mill stood on the left bank, just below the bridge.
She swam back to the bank and wrung out her dress.
Otters slid down the bank into the water.""".splitlines()
MONEY = """\
The bank refused to lend him any more money.
She opened a savings account at the bank.
The central bank raised interest rates again.
He works as a teller in a bank downtown.
The bank charged a fee for every overdraft.
Investors feared that the bank would go bankrupt.
They asked the bank for a mortgage.
Regulators fined the bank for hiding its losses.
Her salary is paid into the bank every month.
The bank reported record profits to its shareholders.
A rival bank offered cheaper loans and credit cards.
The bank froze his deposits after the fraud.""".splitlines()
HOUSE = """\
Their house has three bedrooms and a small garden.
They built a new house at the end of the lane.
The old house needed a new roof.
Smoke rose from the chimney of the house.
She painted the house white last summer.
He walked up to the house and knocked on the door.
Nobody has lived in that house for years.
The family moved into a larger house.
A tall hedge hid the house from the road.
The kitchen is the warmest room in the house.
Guests filled the house on Sunday.
We could see the lights of the house through the trees.
His aunt left him a brick house in the village.
The children ran out of the house to play.
A storm broke two windows of the house.
She swept the house from attic to cellar.
The house stood alone on a hill.
They rented a house near the school.
The dog slept on the porch of the house.
Fire destroyed the wooden house in an hour.
Every house in the street had a green door.
He locked the house and hid the key.
Ivy covered the walls of their house.
Her parents sold the house where she was born.""".splitlines()
OTHER = """\
The physician examined the patient and prescribed rest.
A farmer drove his wagon to the market.
The soldiers marched all night through the rain.
The teacher read a poem to the class.
He purchased a horse and two saddles.
The judge sentenced the thief to a year in prison.""".splitlines()


def letters():
    """Twelve from the 1850s and twelve from the 1990s. "bank" moves from rivers to money, and "house" stays."""
    for number, (bank, house) in enumerate(zip(RIVER + MONEY, HOUSE, strict=True)):
        lines = [bank, house, *(OTHER[number // 4 :][:1] if number % 4 == 0 else [])]
        year = (1850 if bank in RIVER else 1990) + number % 10
        yield {"id": f"letter-{number}", "year": year, "text": " ".join(lines)}
