//! The handbook of an imaginary café.

pub struct Document {
    pub name: &'static str,
    pub title: &'static str,
    pub text: &'static str,
}

pub const DOCUMENTS: &[Document] = &[
    Document {
        name: "hours",
        title: "Opening hours",
        text: "The Café Lanterne is open from 7:30 to 18:00 on weekdays, and from 9:00 to 16:00 at \
               the weekend. The kitchen closes an hour before the doors do. We are closed on public \
               holidays and in the first week of January.",
    },
    Document {
        name: "menu",
        title: "Food and drink",
        text: "We serve espresso, filter coffee, loose-leaf tea and hot chocolate, with oat or soy \
               milk at no extra charge. Bread and pastries are baked each morning. Lunch starts at \
               noon, and always has a soup, a vegan dish and a gluten-free cake. Tell us about any \
               allergy: the kitchen handles nuts.",
    },
    Document {
        name: "pets",
        title: "Dogs and other pets",
        text: "You are welcome to bring a dog to the terrace or the front room, on a lead. There is \
               a water bowl by the door, and dog biscuits at the counter. Assistance dogs may go \
               everywhere. Other pets must stay in a carrier.",
    },
    Document {
        name: "wifi",
        title: "Wi-Fi and working here",
        text: "The Wi-Fi is free, and its password is on your receipt. The long table in the back \
               room has power sockets, so bring your laptop there. At the weekend the other tables \
               are laptop-free. Please take calls on the terrace.",
    },
    Document {
        name: "bookings",
        title: "Bookings and parties",
        text: "Groups of six or more can book a table at the counter, at least a day ahead. The \
               back room seats twenty, and can be hired for a party in the evening. You may bring \
               your own birthday cake. We hold a booked table for fifteen minutes.",
    },
    Document {
        name: "access",
        title: "Getting here and getting in",
        text: "The entrance and the toilet are step-free, with room for a wheelchair or a pram. \
               There are high chairs for children. Bicycles have a rack beside the terrace. We have \
               no parking for cars, but the tram stops at the corner. You can pay by card or in cash.",
    },
];
